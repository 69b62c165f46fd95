package dev.joingate.proxy;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.config.Addresses;
import dev.joingate.config.TcpPool;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.haproxy.HAProxyCommand;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageEncoder;
import io.netty.handler.codec.haproxy.HAProxyProtocolVersion;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import org.apiguardian.api.API;

/** The PROXY header that a pool's server is sent before the client's first byte. */
@API(status = INTERNAL)
public final class SentHeader {
  private SentHeader() {}

  /** Empty for {@code NONE}. The two addresses are the ends of one connection. */
  public static byte[] of(TcpPool.SendProxy version, InetSocketAddress from, InetSocketAddress to) {
    if (version == TcpPool.SendProxy.NONE) {
      return new byte[0];
    }
    HAProxyMessage message =
        new HAProxyMessage(
            version == TcpPool.SendProxy.V1 ? HAProxyProtocolVersion.V1 : HAProxyProtocolVersion.V2,
            HAProxyCommand.PROXY,
            from.getAddress() instanceof Inet6Address
                ? HAProxyProxiedProtocol.TCP6
                : HAProxyProxiedProtocol.TCP4,
            Addresses.text(from.getAddress()),
            Addresses.text(to.getAddress()),
            from.getPort(),
            to.getPort());
    EmbeddedChannel encoder = new EmbeddedChannel(HAProxyMessageEncoder.INSTANCE);
    try {
      encoder.writeOutbound(message);
      return ByteBufUtil.getBytes((ByteBuf) encoder.outboundMessages().element());
    } finally {
      encoder.finishAndReleaseAll();
    }
  }
}

package dev.joingate.proxy;

import dev.joingate.config.Addresses;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.haproxy.HAProxyCommand;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol;
import java.net.InetSocketAddress;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the first bytes from another balancer say, in version 1 or 2 of the PROXY protocol. */
sealed interface ProxyHeader {
  int LIMIT = 2048;

  /** There is no header to be had from these bytes. */
  enum Missing implements ProxyHeader {
    INCOMPLETE,
    INVALID
  }

  /**
   * A whole header of {@code length} bytes.
   *
   * @param client null if the balancer speaks for itself, as in a health check
   */
  record Found(int length, @Nullable InetSocketAddress client) implements ProxyHeader {}

  /** Reads all that has arrived so far, without consuming it. */
  static ProxyHeader of(ByteBuf bytes) {
    int start = bytes.readerIndex();
    int have = bytes.readableBytes();
    int length;
    int limit = LIMIT;
    if (couldStartWith(bytes, "\r\n\r\n\0\r\nQUIT\n")) {
      length = have < 16 ? 16 : 16 + bytes.getUnsignedShort(start + 14);
    } else if (couldStartWith(bytes, "PROXY ")) {
      int newline = bytes.indexOf(start, start + have, (byte) '\n');
      length = newline < 0 ? have + 1 : newline - start + 1;
      limit = 107;
    } else {
      return Missing.INVALID;
    }
    if (length > limit) {
      return Missing.INVALID;
    }
    return have < length ? Missing.INCOMPLETE : decode(bytes, length);
  }

  private static boolean couldStartWith(ByteBuf bytes, String signature) {
    return IntStream.range(0, Math.min(signature.length(), bytes.readableBytes()))
        .allMatch(at -> bytes.getByte(bytes.readerIndex() + at) == signature.charAt(at));
  }

  private static ProxyHeader decode(ByteBuf bytes, int length) {
    // The decoder gets an unpooled copy, so a malformed header cannot make it leak relay memory.
    byte[] header = new byte[length];
    bytes.getBytes(bytes.readerIndex(), header);
    EmbeddedChannel decoder = new EmbeddedChannel(new HAProxyMessageDecoder());
    try {
      decoder.writeInbound(Unpooled.wrappedBuffer(header));
      Object decoded = decoder.inboundMessages().peek();
      return decoded instanceof HAProxyMessage message ? found(message, length) : Missing.INVALID;
    } catch (DecoderException | IllegalArgumentException e) {
      return Missing.INVALID;
    } finally {
      decoder.finishAndReleaseAll();
    }
  }

  private static ProxyHeader found(HAProxyMessage message, int length) {
    HAProxyProxiedProtocol protocol = message.proxiedProtocol();
    boolean tcp =
        protocol == HAProxyProxiedProtocol.TCP4 || protocol == HAProxyProxiedProtocol.TCP6;
    if (message.command() != HAProxyCommand.PROXY || !tcp) {
      return new Found(length, null);
    }
    return Addresses.literal(message.sourceAddress())
        .<ProxyHeader>map(
            from -> new Found(length, new InetSocketAddress(from, message.sourcePort())))
        .orElse(Missing.INVALID);
  }
}

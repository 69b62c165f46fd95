package dev.joingate.probes.net;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.probes.Failure;
import dev.joingate.probes.PortFact;
import dev.joingate.probes.Target;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * One check of a server that has no TLS to verify: a connect, and perhaps one HTTP request. It
 * takes no thread, since a pool may have hundreds of servers. The event loop owns it.
 */
@API(status = INTERNAL)
@SuppressWarnings("FutureReturnValueIgnored") // Every failure reaches the result.
public final class PlainCheck extends SimpleChannelInboundHandler<HttpObject> {
  /** What must be sent first on a connection between these two addresses. */
  public interface Preamble {
    byte[] of(InetSocketAddress from, InetSocketAddress to);
  }

  private final Target target;
  private final @Nullable String path;
  private final Preamble preamble;
  private final CompletableFuture<PortFact> result = new CompletableFuture<>();
  private boolean connected;

  private PlainCheck(Target target, @Nullable String path, Preamble preamble) {
    this.target = target;
    this.path = path;
    this.preamble = preamble;
  }

  /** The result always completes normally. With a path, only 2xx and 3xx pass. */
  public static CompletableFuture<PortFact> run(
      Network network, Target target, @Nullable String path, Preamble preamble) {
    PlainCheck check = new PlainCheck(target, path, preamble);
    CompletableFuture.completedFuture(network)
        .thenAcceptAsync(check::start, network.loop())
        .exceptionally(check::fail);
    return check.result;
  }

  private void start(Network network) {
    Channel channel = network.newChannel();
    Timeout timeout =
        network.after(
            target.deadline().toNanos(),
            () -> result.complete(PortFact.failed(Failures.silence(target, !connected))));
    result.thenRun(timeout::cancel).thenRun(channel::close);
    Connector.connect(network, target, channel, null, pipeline -> {})
        .thenRun(() -> ask(channel))
        .exceptionally(this::fail);
  }

  private void ask(Channel channel) {
    connected = true;
    byte[] first = preamble.of((InetSocketAddress) channel.localAddress(), target.address());
    channel.writeAndFlush(Unpooled.wrappedBuffer(first));
    if (path == null) {
      result.complete(PortFact.OPEN);
      return;
    }
    channel.pipeline().addLast(new HttpClientCodec(), this);
    HttpRequest request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, path);
    request
        .headers()
        .set("Host", Addresses.hostAndPort(target))
        .set("User-Agent", "joingate")
        .set("Connection", "close");
    channel.writeAndFlush(request);
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
    if (message.decoderResult().isFailure()) {
      refused("did not answer in HTTP; if it speaks TLS, leave out check.path");
    } else if (message instanceof HttpResponse response && response.status().code() >= 400) {
      refused("answered HTTP " + response.status().code() + " for " + path);
    } else if (message instanceof LastHttpContent) {
      result.complete(PortFact.OPEN);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    refused("closed the connection before it had answered for " + path);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(cause);
  }

  private void refused(String what) {
    String detail = Addresses.hostAndPort(target) + " " + what;
    result.complete(PortFact.failed(new Failure(Failure.Kind.REFUSED, detail)));
  }

  private @Nullable Void fail(Throwable cause) {
    result.complete(PortFact.failed(Failures.explain(cause, target, null)));
    return null;
  }
}

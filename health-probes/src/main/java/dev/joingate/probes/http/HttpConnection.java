package dev.joingate.probes.http;

import dev.joingate.probes.Target;
import dev.joingate.probes.credentials.CredentialStore;
import dev.joingate.probes.credentials.Identity;
import dev.joingate.probes.credentials.Token;
import dev.joingate.probes.net.Connection;
import dev.joingate.probes.net.Handshake;
import dev.joingate.probes.net.Line;
import dev.joingate.probes.net.Network;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** One HTTPS connection. No request is written before the server has been verified. */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure reaches end().
final class HttpConnection implements Connection {
  private final Network network;
  private final Target target;
  private final Identity identity;
  private final ChannelSocket socket;
  private final CompletableFuture<Void> secured = new CompletableFuture<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  // Made by the first request's worker, so that loading OkHttp does not hold up the event loop.
  private volatile @Nullable HttpClient client;
  private boolean awaitingReply;

  private HttpConnection(Network network, Target target, Handshake handshake) {
    this.network = network;
    this.target = target;
    this.identity = handshake.identity();
    // An engine that knows no host sends no SNI, which a supervisor would add to its certificate.
    SSLEngine engine = handshake.newContext().createSSLEngine();
    engine.setUseClientMode(true);
    SslHandler tls = new SslHandler(engine);
    tls.setHandshakeTimeoutMillis(0);
    Channel channel = network.newChannel();
    try {
      socket = new ChannelSocket(channel);
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
    channel.config().setOptions(Network.options(target));
    network.loop().register(channel);
    channel
        .connect(target.address())
        .addListener(
            connected -> {
              if (!connected.isSuccess()) {
                end(connected.cause());
                return;
              }
              tls.handshakeFuture()
                  .addListener(
                      shaken -> {
                        if (shaken.isSuccess()) {
                          secured.complete(null);
                        } else {
                          end(shaken.cause());
                        }
                      });
              channel.pipeline().addLast(tls, new Inbound());
            });
  }

  /** Every apiserver's and supervisor's certificate names "kubernetes", but not every address. */
  static Line<HttpConnection> line(
      Network network, CredentialStore store, Target target, Runnable onLost) {
    return new Line<>(
        network,
        target,
        store::apiserver,
        List.of("kubernetes"),
        handshake -> new HttpConnection(network, target, handshake),
        onLost);
  }

  Identity identity() {
    return identity;
  }

  CompletableFuture<Reply> get(String path, @Nullable Token token) {
    awaitingReply = true;
    return secured
        .thenApplyAsync(ready -> fetch(path, token), network.workers())
        .whenCompleteAsync((reply, error) -> replied(), network.loop());
  }

  private void replied() {
    awaitingReply = false;
    if (socket.hasUnread()) {
      socket.close();
    }
  }

  @Override
  public CompletableFuture<Void> ended() {
    return ended;
  }

  @Override
  public boolean retired() {
    return socket.isClosed();
  }

  @Override
  public void close() {
    socket.close();
    release();
  }

  private Reply fetch(String path, @Nullable Token token) {
    HttpClient http = client;
    if (http == null) {
      http = new HttpClient(target, socket);
      client = http;
    }
    try {
      return http.get(path, token);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      if (socket.isClosed()) {
        release();
      }
    }
  }

  private void release() {
    HttpClient http = client;
    if (http != null) {
      http.release();
    }
  }

  private void end(@Nullable Throwable cause) {
    socket.end(cause);
    secured.completeExceptionally(cause == null ? new IOException("the connection ended") : cause);
    ended.complete(null);
  }

  private final class Inbound extends SimpleChannelInboundHandler<ByteBuf> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
      // Bytes that nobody asked for must not pass for the next request's answer.
      if (!awaitingReply || !socket.offer(bytes)) {
        end(null);
        context.close();
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      end(cause);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      end(null);
    }
  }
}

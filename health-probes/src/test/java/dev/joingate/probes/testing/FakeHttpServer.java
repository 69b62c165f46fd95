package dev.joingate.probes.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** A fake that speaks HTTP/1.1. */
@SuppressWarnings("FutureReturnValueIgnored")
public abstract class FakeHttpServer extends FakeServer {
  private volatile @Nullable String verbatim;
  private volatile boolean hangsUp;

  FakeHttpServer(TestPki certificate) {
    super(certificate);
  }

  /** A whole response. Each header is a line such as "Connection: close". */
  public static String response(int status, String body, String... headers) {
    StringBuilder text = new StringBuilder("HTTP/1.1 " + status + " Fake\r\n");
    for (String header : headers) {
      text.append(header).append("\r\n");
    }
    return text + "Content-Length: " + body.getBytes(UTF_8).length + "\r\n\r\n" + body;
  }

  /** Sends this text for every request, HTTP or not. Null brings the usual answers back. */
  public final void answerVerbatim(@Nullable String text) {
    verbatim = text;
  }

  public final void hangUpAfterEachAnswer() {
    hangsUp = true;
  }

  abstract String respond(Seen request);

  @Override
  final void serve(Channel channel, SSLEngine engine) {
    channel
        .pipeline()
        .addLast(
            new HttpRequestDecoder(),
            new SimpleChannelInboundHandler<Object>() {
              @Override
              protected void channelRead0(ChannelHandlerContext context, Object message) {
                if (message instanceof HttpRequest request) {
                  Seen seen =
                      new Seen(
                          request.uri(),
                          request.headers().get("Host", ""),
                          request.headers().get("Authorization", ""),
                          client(engine));
                  received(seen, () -> answer(channel, seen));
                }
              }
            });
  }

  private void answer(Channel channel, Seen request) {
    String text = verbatim;
    channel
        .writeAndFlush(Unpooled.copiedBuffer(text == null ? respond(request) : text, UTF_8))
        .addListener(
            hangsUp ? ChannelFutureListener.CLOSE : ChannelFutureListener.CLOSE_ON_FAILURE);
  }
}

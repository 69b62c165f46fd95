package dev.joingate.http;

import dev.joingate.proxy.BindFailure;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Listening ports that share one thread. No client can hold one up: a connection that has not
 * earned an answer for a while is closed, and when a port is full its oldest connection makes way.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for a connection to finish closing.
public final class Ports implements AutoCloseable {
  private static final int MOST_CONNECTIONS = 64;
  private static final int PATIENCE_SECONDS = 5;
  private static final int LONGEST_LINE = 2048;
  private static final int LONGEST_HEADERS = 16 * 1024;

  private final EventLoopGroup thread;

  public Ports(String name) {
    thread =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory(name, true), EpollIoHandler.newFactory());
  }

  /** Makes a connection's pipeline speak HTTP. */
  public static Consumer<ChannelPipeline> http(Function<Request, Reply> routes) {
    return pipeline ->
        pipeline.addLast(
            new HttpServerCodec(LONGEST_LINE, LONGEST_HEADERS, LONGEST_LINE), new Exchange(routes));
  }

  /**
   * Listens until the returned channel or this object is closed.
   *
   * @param setting the configuration key behind the address, for the error
   */
  public Channel listen(String setting, InetSocketAddress bind, Consumer<ChannelPipeline> protocol)
      throws BindFailure {
    Set<Channel> open = new LinkedHashSet<>();
    ChannelFuture bound =
        new ServerBootstrap()
            .group(thread)
            .channel(EpollServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    if (open.size() >= MOST_CONNECTIONS) {
                      open.iterator().next().close();
                    }
                    open.add(channel);
                    channel.closeFuture().addListener(closed -> open.remove(channel));
                    protocol.accept(channel.pipeline().addLast(new Deadline()));
                  }
                })
            .bind(bind)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new BindFailure(setting, bind, bound.cause());
    }
    return bound.channel();
  }

  @Override
  public void close() {
    thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
  }

  /** Counts from the last write, so that trickling a request in buys no time. */
  private static final class Deadline extends IdleStateHandler {
    Deadline() {
      super(0, PATIENCE_SECONDS, 0);
    }

    @Override
    protected void channelIdle(ChannelHandlerContext context, IdleStateEvent event) {
      context.close();
    }
  }
}

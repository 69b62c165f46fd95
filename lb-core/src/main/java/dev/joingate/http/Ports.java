package dev.joingate.http;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.handover.ReceivedSockets;
import dev.joingate.proxy.BindFailure;
import dev.joingate.proxy.Proxy;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.unix.Socket;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apiguardian.api.API;

/**
 * Listening ports that share one thread. No client can hold one up: a connection that has not
 * earned an answer for a while is closed, and when a port is full its oldest newcomer makes way.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for a connection to finish closing.
public final class Ports implements AutoCloseable {
  private static final int LONGEST_LINE = 2048;
  private static final int LONGEST_HEADERS = 16 * 1024;

  private final EventLoopGroup thread;
  private final ReceivedSockets received;
  private final boolean freeBind;
  private final Set<EpollServerSocketChannel> listening = ConcurrentHashMap.newKeySet();

  /**
   * How many connections a port holds.
   *
   * @param newcomers past this many, the oldest of them is closed
   * @param established this many more keep their place once they have had an answer
   */
  @API(status = INTERNAL)
  public record Capacity(int newcomers, int established) {
    public static final Capacity USUAL = new Capacity(64, 0);
  }

  public Ports(String name) {
    this(name, new ReceivedSockets(), false);
  }

  /** It listens on a socket of those that are received by then, if one has the address. */
  @API(status = INTERNAL)
  public Ports(String name, ReceivedSockets received, boolean freeBind) {
    this.freeBind = freeBind;
    this.received = received;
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

  /** Puts a handler between the HTTP decoder and the routes. */
  @API(status = INTERNAL)
  public static void intercept(ChannelPipeline pipeline, ChannelHandler handler) {
    pipeline.addBefore(pipeline.context(Exchange.class).name(), null, handler);
  }

  /** Leaves a connection to the caller: it is no longer HTTP, counted or closed when idle. */
  @API(status = INTERNAL)
  public static void release(ChannelPipeline pipeline) {
    pipeline.remove(Exchange.class);
    pipeline.remove(OpenConnections.Entry.class);
    pipeline.remove(HttpServerCodec.class);
  }

  /** The thread that owns every connection. */
  @API(status = INTERNAL)
  public EventLoop thread() {
    return thread.next();
  }

  /**
   * Listens until the returned channel or this object is closed.
   *
   * @param setting the configuration key behind the address, for the error
   */
  public Channel listen(String setting, InetSocketAddress bind, Consumer<ChannelPipeline> protocol)
      throws BindFailure {
    return listen(setting, bind, Capacity.USUAL, protocol);
  }

  @API(status = INTERNAL)
  public Channel listen(
      String setting, InetSocketAddress bind, Capacity capacity, Consumer<ChannelPipeline> protocol)
      throws BindFailure {
    OpenConnections open = new OpenConnections(capacity);
    Socket given = received.take(bind);
    ChannelFactory<EpollServerSocketChannel> channels =
        () ->
            given == null
                ? new EpollServerSocketChannel()
                : new EpollServerSocketChannel(given.intValue());
    ServerBootstrap server =
        new ServerBootstrap()
            .group(thread)
            .channelFactory(channels)
            .option(ChannelOption.SO_REUSEADDR, true)
            .option(EpollChannelOption.IP_FREEBIND, freeBind)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    protocol.accept(channel.pipeline().addLast(open.add(channel)));
                  }
                });
    ChannelFuture bound =
        (given == null ? server.bind(bind) : server.register()).awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new BindFailure(setting, bind, bound.cause());
    }
    EpollServerSocketChannel channel = (EpollServerSocketChannel) bound.channel();
    listening.add(channel);
    channel.closeFuture().addListener(closed -> listening.remove(channel));
    return channel;
  }

  /** Fails as {@link #listen} would, but takes no client. */
  @API(status = INTERNAL)
  public void tryBind(String setting, InetSocketAddress bind) throws BindFailure {
    try {
      Proxy.tryBind(bind, freeBind);
    } catch (IOException e) {
      throw new BindFailure(setting, bind, e);
    }
  }

  /** The listening sockets, for a successor. They stay this object's to close. */
  @API(status = INTERNAL)
  public List<Socket> sockets() {
    return listening.stream()
        .filter(Channel::isOpen)
        .map(one -> new Socket(one.fd().intValue()))
        .toList();
  }

  /** Open connections are still served. */
  @API(status = INTERNAL)
  public void stopListening() {
    for (Channel channel : List.copyOf(listening)) {
      channel.close().awaitUninterruptibly();
    }
  }

  @Override
  public void close() {
    thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
  }
}

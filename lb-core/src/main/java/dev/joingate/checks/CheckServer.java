package dev.joingate.checks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.config.Settings;
import dev.joingate.control.Followers;
import dev.joingate.control.Snapshot;
import dev.joingate.handover.ReceivedSockets;
import dev.joingate.http.Ports;
import dev.joingate.monitor.ThreadLoop;
import dev.joingate.probes.credentials.CredentialFiles;
import dev.joingate.proxy.BindFailure;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.unix.Socket;
import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Opens the check endpoints that are configured. They have threads of their own. */
public final class CheckServer implements AutoCloseable {
  private static final long TCP_CHECK_EVERY = Duration.ofMillis(100).toNanos();
  private static final long TLS_EVERY = Duration.ofSeconds(1).toNanos();

  /** A fleet may poll a sidecar, or all return to it at once. */
  private static final Ports.Capacity OF_SIDECAR = new Ports.Capacity(1024, 1100);

  /** A fleet that all returned to a successor at once would keep each other waiting. */
  private static final Duration BETWEEN_READERS = Duration.ofMillis(2);

  private static final Duration BETWEEN_TLS_READERS = Duration.ofMillis(40);

  private final ReceivedSockets received;
  private final Ports ports;
  private final ThreadLoop timer = new ThreadLoop("checks-timer");
  private final Handshakes handshakes = new Handshakes();
  private volatile @Nullable Streaming streaming;

  private volatile @Nullable TcpCheckPort tcpPort;
  private volatile boolean awaitingReaders;

  private record Streaming(FactsStream stream, FactsRequests requests, boolean secure) {}

  public CheckServer() {
    this(new ReceivedSockets(), false);
  }

  /** It listens on the old daemon's sockets, where those have been received. */
  @API(status = INTERNAL)
  public CheckServer(ReceivedSockets received, boolean freeBind) {
    this.received = received;
    ports = new Ports("checks", received, freeBind);
  }

  /** Whether there is anything to open. */
  public static boolean isWanted(Settings.Checking checks) {
    return checks.bind() != null || checks.agentBind() != null || checks.tcpBind() != null;
  }

  /**
   * Starts answering.
   *
   * @param clock the time on the snapshots' clock
   * @throws BadCredentials if the certificate is there but cannot be used
   */
  public void open(Settings.Checking checks, Supplier<Snapshot> snapshots, LongSupplier clock)
      throws BindFailure {
    Supplier<CheckAnswers> answers = () -> new CheckAnswers(snapshots.get(), clock.getAsLong());
    InetSocketAddress http = checks.bind();
    if (http != null) {
      CredentialFiles.Pem tls = checks.tls();
      Consumer<ChannelPipeline> routes = Ports.http(new CheckRoutes(snapshots, clock));
      boolean sidecar = snapshots.get().settings().mode() == Settings.Mode.SIDECAR;
      if (sidecar) {
        FactsStream stream = new FactsStream(ports.thread(), snapshots, clock);
        FactsRequests requests = new FactsRequests(stream, clock);
        streaming = new Streaming(stream, requests, tls != null);
        routes = routes.andThen(pipeline -> Ports.intercept(pipeline, requests));
      }
      ports.listen(
          "checks.bind",
          http,
          sidecar ? OF_SIDECAR : Ports.Capacity.USUAL,
          tls == null ? routes : secured(new CheckTls(tls), routes));
    }
    InetSocketAddress agent = checks.agentBind();
    if (agent != null) {
      ports.listen(
          "checks.agent-bind", agent, pipeline -> pipeline.addLast(new AgentExchange(answers)));
    }
    InetSocketAddress tcp = checks.tcpBind();
    if (tcp != null) {
      TcpCheckPort port = new TcpCheckPort(ports, tcp, received.has(tcp));
      tcpPort = port;
      every(
          TCP_CHECK_EVERY,
          () ->
              port.setOpen(
                  answers.get().about(checks.tcpListener(), null).action() == Advice.Action.USE));
    }
  }

  /** Tells the stream's readers, if there is news in the latest snapshot. It does not block. */
  @API(status = INTERNAL)
  public void changed() {
    Streaming open = streaming;
    if (open != null) {
      open.stream().changed();
    }
  }

  /** The balancers that read this sidecar now. It waits for the port's thread. */
  @API(status = INTERNAL)
  public Followers followers() {
    Streaming open = streaming;
    if (open == null) {
      return Followers.NONE;
    }
    Followers here =
        CompletableFuture.supplyAsync(open.requests()::followers, ports.thread()).join();
    return awaitingReaders
        ? new Followers(here.streaming(), here.polling(), here.lost(), false)
        : here;
  }

  /** Whether some balancers may still be reading the old daemon. */
  @API(status = INTERNAL)
  public void awaitReaders(boolean awaiting) {
    awaitingReaders = awaiting;
  }

  /**
   * Answers once with no client, so that a successor's first real answers are prompt.
   *
   * @throws BadCredentials as {@link #open} would
   */
  @API(status = INTERNAL)
  public void prepare(Settings.Checking checks, Supplier<Snapshot> snapshots, LongSupplier clock) {
    CredentialFiles.Pem tls = checks.tls();
    if (tls != null) {
      new CheckTls(tls).refresh();
    }
    EmbeddedChannel channel = new EmbeddedChannel();
    Ports.http(new CheckRoutes(snapshots, clock)).accept(channel.pipeline());
    for (String path : List.of(Facts.PATH, "/check/api")) {
      channel.writeInbound(Unpooled.copiedBuffer("GET " + path + " HTTP/1.1\r\n\r\n", UTF_8));
    }
    channel.finishAndReleaseAll();
    FactLines lines = new FactLines();
    for (int line = 0; line < 2; line++) {
      Facts.of(snapshots.get(), clock.getAsLong())
          .ifPresent(report -> FactLines.line(lines.next(report), report, 0));
    }
  }

  /** The listening sockets, which from now on neither open nor close by themselves. */
  @API(status = INTERNAL)
  public List<Socket> freeze() {
    Optional.ofNullable(tcpPort).ifPresent(TcpCheckPort::freeze);
    return ports.sockets();
  }

  @API(status = INTERNAL)
  public void stopListening() {
    ports.stopListening();
  }

  /** Closes the stream's readers one by one. Each connects again at once, to the successor. */
  @API(status = INTERNAL)
  public void sendReadersOn() throws InterruptedException {
    Streaming open = streaming;
    while (open != null
        && CompletableFuture.supplyAsync(open.stream()::closeOne, ports.thread()).join()) {
      Thread.sleep((open.secure() ? BETWEEN_TLS_READERS : BETWEEN_READERS).toMillis());
    }
  }

  @Override
  public void close() {
    timer.close();
    ports.close();
    handshakes.close();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for the close.
  private Consumer<ChannelPipeline> secured(CheckTls tls, Consumer<ChannelPipeline> routes) {
    every(TLS_EVERY, tls::refresh);
    return pipeline -> {
      SslContext context = tls.context();
      if (context == null || handshakes.isBusy()) {
        pipeline.close();
      } else {
        routes.accept(pipeline.addLast(handshakes.handler(context, pipeline.channel())));
      }
    };
  }

  private void every(long period, Runnable task) {
    timer.after(
        period,
        () -> {
          every(period, task);
          task.run();
        });
  }
}

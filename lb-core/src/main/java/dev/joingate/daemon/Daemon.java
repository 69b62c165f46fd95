package dev.joingate.daemon;

import static java.util.Objects.requireNonNull;
import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.admin.CommandSocket;
import dev.joingate.admin.Version;
import dev.joingate.config.Addresses;
import dev.joingate.config.BadConfiguration;
import dev.joingate.config.ConfigSource;
import dev.joingate.config.Settings;
import dev.joingate.control.Declined;
import dev.joingate.control.FileErrors;
import dev.joingate.logging.Logs;
import dev.joingate.monitor.ThreadLoop;
import dev.joingate.proxy.BindFailure;
import dev.joingate.proxy.Proxy;
import dev.joingate.systemd.Activation;
import dev.joingate.systemd.Manager;
import dev.joingate.systemd.Reporter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running joingate: the relay, the admin and check ports, the command socket and the reports to
 * systemd, around one {@link ClusterRuntime}.
 */
@API(status = INTERNAL)
public final class Daemon implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);

  /** A stop waits for no connection that has been silent for this long, as a watch mostly is. */
  private static final Duration SILENCE = Duration.ofSeconds(1);

  private static final Duration LAST_ANSWERS = Duration.ofSeconds(5);

  private final Parts parts;
  private final ClusterRuntime cluster;
  private final Proxy proxy;
  private final DaemonHealth health;
  private final Activation activation;
  private final Optional<Reporter> reporter;
  private final Services services;
  private final HandOver handOver;
  private @Nullable CommandSocket commands;

  /**
   * What a start goes by.
   *
   * @param watch the one that loaded {@code settings}
   * @param old the daemon to take over from; null for a plain start
   * @param cancelled whether this process has been told to stop
   */
  private record Start(
      ConfigSource source,
      FileWatch watch,
      Settings settings,
      Launch launch,
      Manager systemd,
      @Nullable Predecessor old,
      BooleanSupplier cancelled) {}

  /**
   * Serves until a successor has taken over, or until SIGTERM or SIGINT. Then it lets open
   * connections end, unless a second such signal comes. SIGHUP reloads.
   */
  public static void serve(ConfigSource source, Launch launch) throws InterruptedException {
    CompletableFuture<Void> stop = new CompletableFuture<>();
    AtomicReference<@Nullable Daemon> running = new AtomicReference<>();
    Signals.on("TERM", () -> stop.complete(null));
    Signals.on("INT", () -> stop.complete(null));
    Signals.on("HUP", () -> Optional.ofNullable(running.get()).ifPresent(Daemon::reloadOnSignal));
    try (Daemon daemon = start(source, launch, Manager.ofThisProcess(), stop::isDone)) {
      running.set(daemon);
      CompletableFuture.anyOf(stop, daemon.handedOver()).join();
      CountDownLatch stopNow = new CountDownLatch(1);
      Signals.on("TERM", stopNow::countDown);
      Signals.on("INT", stopNow::countDown);
      daemon.finish(stopNow);
    }
  }

  public static Daemon start(ConfigSource source) {
    return start(source, Manager.NONE);
  }

  static Daemon start(ConfigSource source, Manager systemd) {
    return start(source, Launch.PLAIN, systemd, () -> false);
  }

  static Daemon start(
      ConfigSource source, Launch launch, Manager systemd, BooleanSupplier cancelled) {
    FileWatch watch = new FileWatch(source);
    Settings settings = watch.load();
    Logs.useJson(settings.jsonLogs());
    Preflight.refuseLoops(settings);
    Proxy.obstacle()
        .ifPresent(
            why -> {
              throw Declined.wrongCall(
                  "`run` needs Linux on x86-64 or arm64, and epoll is not available here: " + why);
            });
    Predecessor old = launch.takeOver() ? Predecessor.find(settings) : null;
    Manager manager = old == null ? systemd : old.managerFor(systemd);
    Parts parts = new Parts();
    try {
      return new Daemon(new Start(source, watch, settings, launch, manager, old, cancelled), parts);
    } catch (BindFailure | RuntimeException e) {
      RuntimeException failure =
          e instanceof BindFailure port ? port.explain(settings) : (RuntimeException) e;
      String why = String.valueOf(failure.getMessage());
      if (old != null) {
        old.socket().giveUp(why);
      }
      parts.close();
      boolean explained = failure instanceof BadConfiguration || failure instanceof Declined;
      throw old != null && explained ? Predecessor.refusal(why) : failure;
    }
  }

  private Daemon(Start start, Parts parts) throws BindFailure {
    this.parts = parts;
    Settings settings = start.settings();
    Predecessor old = start.old();
    ExecutorService background = Threads.pool();
    parts.onClose(background::shutdownNow);
    cluster = new ClusterRuntime(start.source(), start.watch(), settings, parts);
    proxy = parts.add(new Proxy(cluster.gate(), settings.relaying()));
    activation = new Activation(start.systemd().sockets());
    takeUnitsSockets(settings);
    proxy.setFreeBind(settings.host().freeBind());
    if (old == null) {
      proxy.listen(settings.bound(), settings.relaying());
    }
    StateStore store =
        old == null ? StateStore.claim(settings) : StateStore.beside(old.stateDir(), old.saved());
    cluster.start(store, proxy, activation, background);

    health = new DaemonHealth(cluster, proxy);
    Endpoints endpoints = parts.add(new Endpoints(cluster, health));
    reporter = Reporter.to(start.systemd(), health::whyNotLive, health::headline);
    services =
        new Services(
            cluster,
            proxy,
            cluster.pools(),
            activation,
            endpoints,
            health,
            start.systemd(),
            reporter,
            background);
    DaemonOrders orders = new DaemonOrders(services, start.launch());
    handOver = orders.handOver;
    if (old == null) {
      cluster.pools().bind(settings);
      cluster.pools().follow(settings);
      endpoints.openAdmin();
      endpoints.openChecks();
      openCommandSocket(orders, background);
    } else {
      TakeOver takeOver = new TakeOver(old, services, start.cancelled());
      takeOver.takeRelay();
      takeOver.takePorts(() -> openCommandSocket(orders, background));
    }
    logStart(settings);
    cluster.watchFiles();
    // On a thread that reads no file: a stalled disk stops no traffic, and must not cause a
    // restart.
    reporter.ifPresent(one -> one.start(parts.add(new ThreadLoop("systemd"))));
  }

  /** Completes when a successor has taken over, and this daemon has nothing left to do. */
  CompletableFuture<Void> handedOver() {
    return handOver.over;
  }

  /** Stops accepting, and gives the busy connections until the timeout or the latch to end. */
  void finish(CountDownLatch stopNow) throws InterruptedException {
    if (handOver.close()) {
      // `joingate upgrade` is waiting for its answer.
      waitWhile(() -> commands != null && commands.isAnswering(), LAST_ANSWERS, stopNow);
      return;
    }
    health.stopping();
    reporter.ifPresent(Reporter::stopping);
    cluster.reloader().close();
    Duration timeout = activation.shutdownTimeout(cluster.settings().relaying().shutdownTimeout());
    LOG.info(
        "stopping; of {} open connections, those that are not silent have {} s to end",
        services.relays().stream().mapToInt(Proxy::connections).sum(),
        timeout.toSeconds());
    // The pools first: the public is seldom silent, and the API must not be refused for its sake.
    for (Proxy relay : Stream.concat(cluster.pools().relay().stream(), Stream.of(proxy)).toList()) {
      relay.stopAccepting();
      waitWhile(
          () -> relay.isBusy(SILENCE).completeOnTimeout(true, 1, TimeUnit.SECONDS).join(),
          timeout,
          stopNow);
    }
  }

  @Override
  public void close() {
    handOver.close();
    parts.close();
  }

  private void waitWhile(BooleanSupplier condition, Duration limit, CountDownLatch stopNow)
      throws InterruptedException {
    long end = cluster.loop().now() + limit.toNanos();
    while (cluster.loop().now() < end && condition.getAsBoolean()) {
      if (stopNow.await(50, TimeUnit.MILLISECONDS)) {
        return;
      }
    }
  }

  private void reloadOnSignal() {
    cluster.reloader().reloadUnattended("SIGHUP");
  }

  private void takeUnitsSockets(Settings settings) {
    activation.check(settings);
    // Before listening, since a misnamed socket is why its port is then in use.
    activation.unused(settings).forEach(warning -> LOG.warn("{}", warning));
    proxy.inherit(activation.sockets());
  }

  private void openCommandSocket(DaemonOrders orders, ExecutorService background) {
    try {
      commands = parts.add(new CommandSocket(cluster.stateDir(), orders, background));
    } catch (IOException e) {
      health.warn(
          "cannot create the command socket in %s: %s. `drain`, `adopt`, `reload` and `upgrade` will not work; set state-dir to a writable folder"
              .formatted(cluster.stateDir(), FileErrors.plain(e)));
    }
  }

  private void logStart(Settings settings) {
    Map<String, @Nullable InetSocketAddress> ports = new LinkedHashMap<>();
    settings.bound().forEach(listener -> ports.put(listener.name(), listener.bind()));
    settings.host().pools().forEach(pool -> ports.put("pool " + pool.name(), pool.bind()));
    ports.put("HTTP checks", settings.checks().bind());
    ports.put("agent checks", settings.checks().agentBind());
    ports.put("TCP checks", settings.checks().tcpBind());
    ports.put("admin", settings.adminBind());
    boolean sidecar = settings.mode() == Settings.Mode.SIDECAR;
    LOG.info(
        "joingate {} {}for {}: {}; state in {}",
        Version.NUMBER,
        sidecar ? "sidecar " : "",
        settings.distribution().id(),
        ports.entrySet().stream()
            .filter(port -> port.getValue() != null)
            .map(port -> port.getKey() + " on " + Addresses.text(requireNonNull(port.getValue())))
            .collect(Collectors.joining(", ")),
        cluster.stateDir());
    if (!sidecar && proxy.capacity() < settings.relaying().maxConnections()) {
      LOG.info(
          "the descriptor limit allows {} connections; raise LimitNOFILE or `ulimit -n` for more",
          proxy.capacity());
    }
  }
}

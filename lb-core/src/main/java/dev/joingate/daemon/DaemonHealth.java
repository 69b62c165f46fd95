package dev.joingate.daemon;

import dev.joingate.admin.AdminRoutes;
import dev.joingate.admin.PoolReport;
import dev.joingate.admin.Status;
import dev.joingate.admin.StatusReport;
import dev.joingate.control.Control;
import dev.joingate.control.Snapshot;
import dev.joingate.control.StateFile;
import dev.joingate.metrics.Metrics;
import dev.joingate.monitor.Loop;
import dev.joingate.pools.Pools;
import dev.joingate.probes.credentials.CredentialState;
import dev.joingate.proxy.Proxy;
import dev.joingate.systemd.Headline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running daemon's own health, for the admin pages and systemd. */
final class DaemonHealth implements AdminRoutes.View {
  private static final Logger LOG = LoggerFactory.getLogger(DaemonHealth.class);
  private static final long PING_EVERY = Duration.ofSeconds(1).toNanos();
  private static final long STUCK_AFTER = Duration.ofSeconds(10).toNanos();

  private final Loop loop;
  private final Control control;
  private final Proxy proxy;
  private final Pools pools;
  private final Reloader reloader;
  private final StateFile stateFile;
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private final Instant startedAt = Instant.now();
  private volatile long relayAnsweredAt;
  private volatile boolean stopping;
  private volatile boolean lacksPort;
  private @Nullable Metrics metrics;

  DaemonHealth(ClusterRuntime cluster, Proxy proxy) {
    this.proxy = proxy;
    loop = cluster.loop();
    control = cluster.control();
    pools = cluster.pools();
    reloader = cluster.reloader();
    stateFile = cluster.stateFile();
    relayAnsweredAt = loop.now();
    loop.after(PING_EVERY, this::pingRelay);
  }

  /** Logs a lasting problem, and keeps it in the status. */
  void warn(String warning) {
    LOG.warn("{}", warning);
    warnings.add(warning);
  }

  /** A hand-over has left a port closed, so a floating address should go to the other host. */
  void lacksPort(String why) {
    warn("after the hand-over " + why);
    lacksPort = true;
  }

  void stopping() {
    stopping = true;
  }

  @Override
  public Status status() {
    List<String> all = new ArrayList<>(warnings);
    reloader.problem().ifPresent(all::add);
    stateFile.problem().ifPresent(all::add);
    all.addAll(PoolReport.warnings(pools));
    Snapshot snapshot = control.snapshot();
    Status status = StatusReport.ofDaemon(snapshot, reloader.prober().credentials(), proxy, all);
    return status.onHost(snapshot.settings().host().cluster(), PoolReport.of(pools, status.time()));
  }

  @Override
  public synchronized String metrics() {
    // Loaded at the first scrape, so that it costs nothing at the start.
    if (metrics == null) {
      metrics = new Metrics();
      control.showTo(metrics::observe);
    }
    Metrics.Self self =
        new Metrics.Self(
            startedAt,
            whyNotLive().or(this::whyNotReady).isEmpty(),
            reloader.applied.sum(),
            reloader.refused.sum(),
            reloader.problem().isEmpty(),
            reloader.prober().credentials());
    return metrics.scrape(control.snapshot(), proxy, self, pools);
  }

  @Override
  public Optional<String> whyNotLive() {
    long now = loop.now();
    if (now - control.snapshot().evidence().now() > STUCK_AFTER) {
      return Optional.of("the control thread is stuck");
    }
    return now - relayAnsweredAt > STUCK_AFTER
        ? Optional.of("a relay thread is stuck")
        : Optional.empty();
  }

  @Override
  public Optional<String> whyNotReady() {
    CredentialState credentials = reloader.prober().credentials();
    if (stopping) {
      return Optional.of("shutting down");
    }
    if (lacksPort) {
      return Optional.of("a port could not be opened after the hand-over");
    }
    if (!credentials.loaded()) {
      return Optional.of(
          "credentials are not loaded: " + String.join("; ", credentials.problems()));
    }
    if (control.snapshot().isOnStrayServer()) {
      return Optional.of(
          "this machine's server is in a cluster of its own, and can verify no other server");
    }
    return control.snapshot().settled()
        ? Optional.empty()
        : Optional.of("the first probes are running");
  }

  /** One line for {@code systemctl status}. */
  String headline() {
    List<String> problems = new ArrayList<>();
    whyNotReady().ifPresent(problems::add);
    reloader.problem().ifPresent(problems::add);
    problems.addAll(PoolReport.warnings(pools));
    return Headline.of(control.snapshot(), problems);
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // A ping that never ends is what is being watched for.
  private void pingRelay() {
    if (!stopping) {
      proxy
          .ping()
          .thenRun(
              () -> {
                relayAnsweredAt = loop.now();
                loop.after(PING_EVERY, this::pingRelay);
              });
    }
  }
}

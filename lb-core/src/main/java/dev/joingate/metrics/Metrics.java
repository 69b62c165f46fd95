package dev.joingate.metrics;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.admin.Version;
import dev.joingate.admission.State;
import dev.joingate.admission.Verdict;
import dev.joingate.config.Listener;
import dev.joingate.control.Quorum;
import dev.joingate.control.Snapshot;
import dev.joingate.discovery.Server;
import dev.joingate.pools.Pools;
import dev.joingate.probes.credentials.CredentialState;
import dev.joingate.proxy.Proxy;
import dev.joingate.proxy.Refusal;
import dev.joingate.proxy.Traffic;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Instant;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Reads the current values into the registry when it is scraped, so the relay pays nothing for
 * metrics and a series goes with the thing that it describes. {@code docs/monitoring.md} lists
 * them.
 */
public final class Metrics {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Readings out = new Readings(registry);
  private final ProbeTimes probeTimes = new ProbeTimes();

  /** What only the daemon's wiring knows. */
  public record Self(
      Instant startedAt,
      boolean ready,
      long reloads,
      long refusedReloads,
      boolean lastReloadTook,
      CredentialState credentials) {}

  /** Called by the control thread with every snapshot. */
  public void observe(Snapshot snapshot) {
    probeTimes.observe(snapshot);
  }

  public String scrape(Snapshot snapshot, Proxy proxy, Self self) {
    return scrape(snapshot, proxy, self, null);
  }

  @API(status = INTERNAL)
  public synchronized String scrape(
      Snapshot snapshot, Proxy proxy, Self self, @Nullable Pools pools) {
    out.take(
        () -> {
          self(self);
          Quorum.of(snapshot).ifPresent(this::cluster);
          snapshot.servers().forEach(server -> server(snapshot, server));
          snapshot.settings().listeners().forEach(listener -> verdicts(snapshot, listener));
          snapshot
              .settings()
              .bound()
              .forEach(listener -> traffic(snapshot, listener.name(), proxy));
          probeTimes.read(out, snapshot);
          if (pools != null) {
            PoolReadings.read(out, pools);
          }
        });
    return registry.scrape();
  }

  private void self(Self self) {
    out.flag("build.info", "The version", true, "version", Version.NUMBER);
    out.gauge("start.time.seconds", "When the process started", self.startedAt().getEpochSecond());
    out.flag("ready", "Whether /readyz passes", self.ready());
    String reloads = "Reloads of the configuration";
    out.counter("reloads", reloads, self.reloads(), "result", "applied");
    out.counter("reloads", reloads, self.refusedReloads(), "result", "refused");
    out.flag(
        "last.reload.successful", "Whether the last reload was applied", self.lastReloadTook());
    for (CredentialState.Expiry expiry : self.credentials().expiries()) {
      out.gauge(
          "certificate.expiry.timestamp.seconds",
          "When one of joingate's certificates or CAs expires",
          expiry.notAfter().getEpochSecond(),
          "certificate",
          expiry.name());
    }
  }

  private void cluster(Quorum quorum) {
    int voters = quorum.home().voters().size();
    out.gauge("etcd.voters", "Voting members of the home cluster", voters);
    out.gauge(
        "etcd.learners", "Learners in the home cluster", quorum.home().members().size() - voters);
    out.gauge("etcd.healthy.voters", "Voters that answer with quorum", quorum.healthy().size());
    out.gauge(
        "etcd.spare.failures",
        "How many more voters may fail; negative with no quorum in sight",
        quorum.spareFailures());
  }

  private void server(Snapshot snapshot, Server server) {
    out.flag("server.info", "A server's name", true, "server", server.id(), "name", server.name());
    snapshot
        .admission()
        .checks(server.id())
        .forEach(
            (check, outcome) ->
                out.flag(
                    "check.passed",
                    "Whether the server passes the check",
                    outcome.passed(),
                    "server",
                    server.id(),
                    "check",
                    check.id()));
  }

  private void verdicts(Snapshot snapshot, Listener listener) {
    String name = listener.name();
    int usable = 0;
    int lastResorts = 0;
    for (Server server : snapshot.servers()) {
      Verdict verdict = snapshot.verdict(listener, server);
      usable += verdict.isFit() ? 1 : 0;
      lastResorts += verdict.isLastResort() ? 1 : 0;
      out.flag(
          "server.admitted",
          "Whether the server is admitted to the listener",
          verdict.state() == State.ADMITTED,
          "listener",
          name,
          "server",
          server.id());
      out.flag(
          "server.state",
          "The server's state on the listener, and the reason",
          true,
          "listener",
          name,
          "server",
          server.id(),
          "state",
          verdict.state().id(),
          "reason",
          verdict.reason().id());
    }
    out.gauge(
        "usable.servers",
        "Servers that are admitted or late, a last resort aside",
        usable,
        "listener",
        name);
    out.gauge(
        "last.resort.servers", "Servers in use as a last resort", lastResorts, "listener", name);
  }

  private void traffic(Snapshot snapshot, String listener, Proxy proxy) {
    Traffic traffic = proxy.traffic(listener);
    out.gauge("clients", "Client connections open now, on all listeners", proxy.connections());
    out.gauge(
        "clients.limit",
        "The most that the settings and the descriptor limit allow",
        proxy.capacity());
    out.gauge("buffered.bytes", "Bytes held for slow readers", proxy.buffered());
    for (Refusal cause : Refusal.values()) {
      out.counter(
          "refusals",
          "Clients closed without being served",
          traffic.refusals(cause),
          "listener",
          listener,
          "cause",
          cause.id());
    }
    out.counter(
        "replays",
        "Clients moved to another server after one failed",
        traffic.replays(),
        "listener",
        listener);
    out.counter(
        "hedges",
        "Clients offered to a second server after one was slow",
        traffic.hedges(),
        "listener",
        listener);
    out.counter(
        "self.routes.avoided",
        "Clients kept from their own server",
        traffic.selfRoutesAvoided(),
        "listener",
        listener);
    for (Server server : snapshot.servers()) {
      String id = server.id();
      Traffic.Tally tally = traffic.tally(id);
      out.gauge(
          "open.connections",
          "Connections to the server now",
          traffic.open(id),
          "listener",
          listener,
          "server",
          id);
      out.counter(
          "connections",
          "Connections that the server has taken",
          tally.served(),
          "listener",
          listener,
          "server",
          id);
      String bytes = "Bytes relayed";
      out.counter(
          "relayed.bytes",
          bytes,
          tally.bytesToServer(),
          "listener",
          listener,
          "server",
          id,
          "direction",
          "to-server");
      out.counter(
          "relayed.bytes",
          bytes,
          tally.bytesToClient(),
          "listener",
          listener,
          "server",
          id,
          "direction",
          "to-client");
    }
  }
}

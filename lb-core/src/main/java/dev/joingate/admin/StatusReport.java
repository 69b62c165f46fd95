package dev.joingate.admin;

import static java.util.Objects.requireNonNull;

import dev.joingate.admission.Home;
import dev.joingate.admission.ServerDrain;
import dev.joingate.admission.State;
import dev.joingate.admission.Verdict;
import dev.joingate.config.Addresses;
import dev.joingate.config.Listener;
import dev.joingate.config.OwnServer;
import dev.joingate.config.Role;
import dev.joingate.control.Change;
import dev.joingate.control.Connections;
import dev.joingate.control.Quorum;
import dev.joingate.control.Snapshot;
import dev.joingate.discovery.MemberUrls;
import dev.joingate.discovery.Server;
import dev.joingate.probes.credentials.CredentialState;
import dev.joingate.proxy.Proxy;
import dev.joingate.proxy.Refusal;
import dev.joingate.proxy.Traffic;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts a snapshot into the public form. */
public final class StatusReport {
  private static final Duration EXPIRY_WARNING = Duration.ofDays(30);

  private final Snapshot snapshot;
  private final Function<String, @Nullable Traffic> traffic;
  private final RemovedListeners removed;

  private StatusReport(
      Snapshot snapshot, Function<String, @Nullable Traffic> traffic, Connections connections) {
    removed = new RemovedListeners(snapshot, connections);
    this.snapshot = snapshot;
    this.traffic = traffic;
  }

  /**
   * The status as of the snapshot.
   *
   * @param traffic a listener's counters; null where nothing is relayed
   * @param troubles the daemon's own warnings
   */
  public static Status of(
      Snapshot snapshot,
      CredentialState credentials,
      Function<String, @Nullable Traffic> traffic,
      List<String> troubles) {
    return of(new StatusReport(snapshot, traffic, Connections.NONE), credentials, troubles, null);
  }

  /** The status as a running daemon gives it. */
  public static Status ofDaemon(
      Snapshot snapshot, CredentialState credentials, Proxy proxy, List<String> troubles) {
    StatusReport report = new StatusReport(snapshot, proxy::traffic, proxy);
    return of(report, credentials, troubles, DaemonKind.of(snapshot.settings()));
  }

  private static Status of(
      StatusReport report,
      CredentialState credentials,
      List<String> troubles,
      @Nullable DaemonKind daemon) {
    Snapshot snapshot = report.snapshot;
    Map<String, Status.ListenerStatus> listeners = new LinkedHashMap<>();
    snapshot.settings().listeners().forEach(l -> listeners.put(l.name(), report.listener(l)));
    listeners.putAll(report.removed.totals());
    Status.Cluster home = Quorum.of(snapshot).map(report::cluster).orElse(null);
    List<String> warnings = new ArrayList<>(troubles);
    warnings.addAll(report.ofLastResort());
    warnings.addAll(report.ofServerDrains());
    warnings.addAll(credentials.problems());
    OwnServer own = snapshot.settings().ownServer();
    warnings.addAll(own == null ? List.of() : own.problems());
    warnings.addAll(report.expiring(credentials));
    warnings.addAll(report.ofCluster(home));
    return new Status(
        Version.NUMBER,
        text(snapshot.time()),
        snapshot.settings().distribution().id(),
        snapshot.isServing(),
        Joinability.of(snapshot),
        home,
        listeners,
        snapshot.servers().stream().map(report::server).toList(),
        warnings,
        snapshot.changes().stream().map(StatusReport::event).toList(),
        daemon,
        own == null ? null : own.settings().stream().map(StatusReport::setting).toList(),
        null,
        null);
  }

  private static Status.Setting setting(OwnServer.Setting one) {
    return new Status.Setting(one.name(), one.value(), one.from());
  }

  private Status.ListenerStatus listener(Listener listener) {
    Traffic counters = traffic.apply(listener.name());
    Map<String, Long> refused = new LinkedHashMap<>();
    for (Refusal cause : Refusal.values()) {
      refused.put(cause.id(), counters == null ? 0 : counters.refusals(cause));
    }
    int admitted = 0;
    int connections = 0;
    for (Server server : snapshot.servers()) {
      admitted += snapshot.verdict(listener, server).state() == State.ADMITTED ? 1 : 0;
      connections += open(listener, server);
    }
    return new Status.ListenerStatus(
        Addresses.text(listener.bind()),
        admitted,
        connections,
        refused,
        lastResorts(listener).size());
  }

  private Status.ServerStatus server(Server server) {
    Map<String, Status.CheckStatus> checks = new LinkedHashMap<>();
    snapshot
        .admission()
        .checks(server.id())
        .forEach(
            (check, outcome) ->
                checks.put(
                    check.id(),
                    new Status.CheckStatus(
                        outcome.passed(), outcome.reason().id(), outcome.detail())));
    Map<String, Status.Standing> listeners = new LinkedHashMap<>();
    for (Listener listener : snapshot.settings().listeners()) {
      Verdict verdict = snapshot.verdict(listener, server);
      Snapshot.Place place = new Snapshot.Place(listener.name(), server.id());
      listeners.put(
          listener.name(),
          new Status.Standing(
              verdict.state().id(),
              verdict.reason().id(),
              verdict.detail(),
              text(snapshot.since().getOrDefault(place, snapshot.time())),
              open(listener, server)));
    }
    listeners.putAll(removed.standings(server));
    InetAddress address = server.address();
    return new Status.ServerStatus(
        server.id(),
        address == null ? server.id() : Addresses.text(address),
        server.name(),
        server.roles().stream().sorted().map(Role::id).toList(),
        server.source().name().toLowerCase(Locale.ROOT),
        checks,
        listeners,
        drainedBy(server));
  }

  private List<String> drainedBy(Server server) {
    List<String> origins = new ArrayList<>();
    if (snapshot.evidence().drains().containsKey(server.id())) {
      origins.add(DaemonKind.of(snapshot.settings()).id());
    }
    snapshot
        .serverDrain(server)
        .ifPresent(drain -> origins.add(drain.order().forShutdown() ? "shutdown" : "server"));
    return origins;
  }

  /** A server's standing shows its drain only while it passes its checks. */
  private List<String> ofServerDrains() {
    List<String> warnings = new ArrayList<>();
    for (Server server : snapshot.servers()) {
      ServerDrain drain = snapshot.serverDrain(server).orElse(null);
      if (drain != null && snapshot.isInUse(server)) {
        warnings.add(
            "%s is drained %s, but is kept in use as the last admitted server"
                .formatted(server.label(), drain.origin()));
      } else if (drain != null && snapshot.observations(server).sidecarFailure() != null) {
        warnings.add(
            "%s was drained %s, and its sidecar cannot be read. If that is over, run: joingate undrain%s %s"
                .formatted(
                    server.label(),
                    drain.origin(),
                    snapshot.settings().host().option(),
                    server.id()));
      } else if (drain == null && isDrainedOnlyOnItsOwnSidecar(server)) {
        warnings.add(
            server.label()
                + " has a drain from an earlier release, which joingate's balancers do not follow."
                + " Run `joingate drain` to tell them, or `joingate undrain`");
      }
    }
    return warnings;
  }

  private boolean isDrainedOnlyOnItsOwnSidecar(Server server) {
    return DaemonKind.of(snapshot.settings()) == DaemonKind.SIDECAR
        && snapshot.evidence().drains().containsKey(server.id())
        && snapshot.thisMachine().filter(server::equals).isPresent();
  }

  private int open(Listener listener, Server server) {
    Traffic counters = traffic.apply(listener.name());
    return counters == null ? 0 : counters.open(server.id());
  }

  private Status.Cluster cluster(Quorum quorum) {
    Home home = quorum.home();
    List<Status.Member> members =
        home.members().stream()
            .map(
                m ->
                    new Status.Member(
                        m.id(),
                        m.name(),
                        m.learner(),
                        m.peerUrls(),
                        quorum.servers().getOrDefault(m.id(), "")))
            .toList();
    return new Status.Cluster(
        home.clusterId(),
        home.revision(),
        home.provisional(),
        quorum.leader(),
        home.voters().size(),
        quorum.spareFailures(),
        members);
  }

  private List<String> lastResorts(Listener listener) {
    return snapshot.servers().stream()
        .filter(server -> snapshot.verdict(listener, server).isLastResort())
        .map(Server::label)
        .toList();
  }

  private List<String> ofLastResort() {
    List<String> warnings = new ArrayList<>();
    for (Listener listener : snapshot.settings().bound()) {
      List<String> used = lastResorts(listener);
      if (!used.isEmpty()) {
        warnings.add(
            "no server is admitted on %s, so its clients go to %s as a last resort"
                .formatted(listener.name(), String.join(", ", used)));
      } else if (snapshot.admission().lastResortWouldHelp(listener.name())) {
        warnings.add(
            "no server is admitted on %s. To use those that were once admitted and still answer, add `last-resort = true` to the configuration; no restart is needed"
                .formatted(listener.name()));
      }
    }
    return warnings;
  }

  private List<String> expiring(CredentialState credentials) {
    Instant now = snapshot.time();
    return credentials.expiries().stream()
        .filter(expiry -> expiry.notAfter().isBefore(now.plus(EXPIRY_WARNING)))
        .map(
            expiry ->
                "the %s in %s %s at %s"
                    .formatted(
                        expiry.name(),
                        expiry.file(),
                        expiry.notAfter().isBefore(now) ? "expired" : "expires",
                        expiry.notAfter()))
        .toList();
  }

  private boolean isBehindSilentSidecar(Status.Member member) {
    Set<String> hosts =
        member.peerUrls().stream()
            .flatMap(url -> MemberUrls.parse(url).stream())
            .map(InetSocketAddress::getHostString)
            .collect(Collectors.toSet());
    return snapshot.servers().stream()
        .filter(server -> !Collections.disjoint(server.aliases(), hosts))
        .anyMatch(server -> snapshot.observations(server).sidecarFailure() != null);
  }

  /** Stale members and NOSPACE are reported, never gated on. */
  private List<String> ofCluster(Status.@Nullable Cluster home) {
    if (home == null || !snapshot.settled()) {
      return List.of();
    }
    List<String> warnings = new ArrayList<>();
    for (Status.Member member : home.members()) {
      if (member.server().isEmpty()) {
        String name = member.name().isEmpty() ? "never started" : member.name();
        String state =
            isBehindSilentSidecar(member)
                ? "cannot be seen while its server's sidecar is unreachable; it may be fine"
                : "is listed, but no server answers as it";
        warnings.add("etcd member %s (%s) %s".formatted(member.id(), name, state));
      }
    }
    snapshot.servers().stream()
        .map(server -> snapshot.observations(server).etcdView())
        .filter(view -> view != null && view.clusterId().equals(home.clusterId()))
        .flatMap(view -> requireNonNull(view).alarms().stream())
        .distinct()
        .forEach(
            a -> warnings.add("etcd member %s has a %s alarm".formatted(a.memberId(), a.type())));
    return warnings;
  }

  private static Status.Event event(Change change) {
    return new Status.Event(
        text(change.time()),
        change.server().label(),
        change.listener(),
        change.from().id(),
        change.to().id(),
        change.reason().id(),
        change.detail());
  }

  private static String text(Instant time) {
    return time.truncatedTo(ChronoUnit.MILLIS).toString();
  }
}

package dev.joingate.monitor;

import static java.util.Objects.requireNonNull;

import dev.joingate.config.OwnServer;
import dev.joingate.config.Settings;
import dev.joingate.discovery.Server;
import dev.joingate.probes.ApiserverFact;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Fact;
import dev.joingate.probes.Following;
import dev.joingate.probes.Probe;
import dev.joingate.probes.Probes;
import dev.joingate.probes.SidecarFact;
import dev.joingate.probes.SidecarReport;
import dev.joingate.probes.Target;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The probes of one server: those that its roles and the distribution call for. */
final class ServerWatch {
  private final Map<ProbeKind<?>, Poller<?>> pollers = new LinkedHashMap<>();
  private final Runnable onChange;
  private final @Nullable Supplier<Following> following;

  /** What the watch that this one replaces had seen, which stands until there are new answers. */
  private final Observations inherited;

  private Plan plan;

  /** The sidecar's last answer as it was read under the present plan, which takes some work. */
  private @Nullable Observations lastRead;

  /** Read by the supervisor's probe, on its own thread. */
  private volatile boolean othersPass;

  /**
   * What to probe, and how often.
   *
   * @param sidecar if there is one, it is asked in place of the parts
   * @param ownPorts each part's port by name, if this is a sidecar's own server
   */
  record Plan(
      Map<ProbeKind<?>, InetSocketAddress> parts,
      @Nullable InetSocketAddress sidecar,
      List<String> names,
      String product,
      Settings.Probing timing,
      Map<ProbeKind<?>, String> ownPorts) {
    static Plan of(Server server, Settings settings) {
      Map<ProbeKind<?>, InetSocketAddress> parts = new LinkedHashMap<>();
      ProbeKind.PARTS.stream()
          .filter(kind -> kind.appliesTo(server, settings))
          .forEach(kind -> parts.put(kind, kind.address(server, settings)));
      Map<ProbeKind<?>, String> ownPorts = new HashMap<>();
      OwnServer own = settings.ownServer();
      if (own != null && !Collections.disjoint(own.hosts(), server.aliases())) {
        parts.keySet().forEach(kind -> ownPorts.put(kind, kind.port(settings)));
      }
      return new Plan(
          parts,
          ProbeKind.SIDECAR.appliesTo(server, settings)
              ? ProbeKind.SIDECAR.address(server, settings)
              : null,
          server.aliases().stream().sorted().toList(),
          settings.distribution().id(),
          settings.probing(),
          ownPorts);
    }

    boolean has(ProbeKind<?> part) {
      return parts.containsKey(part);
    }

    /** Whether answers got under the other plan are answers to this plan's questions too. */
    boolean asksTheSameAs(Plan other) {
      return parts.equals(other.parts);
    }

    /** Whether connections that were opened under the other plan serve this one too. */
    boolean connectsAs(Plan other) {
      return timing.timeout().equals(other.timing.timeout())
          && timing.heartbeat().equals(other.timing.heartbeat())
          && other.equals(new Plan(parts, sidecar, names, product, other.timing, ownPorts));
    }

    /** A sidecar that cannot push is polled twice as often as it probes. */
    private Settings.Probing sidecarTiming() {
      return new Settings.Probing(
          timing.interval().dividedBy(2),
          timing.lateAfter(),
          timing.timeout(),
          timing.etcdPort(),
          timing.sidecarPort(),
          timing.ignoredChecks(),
          timing.heartbeat());
    }
  }

  ServerWatch(
      Plan plan,
      Observations inherited,
      Probes probes,
      Loop loop,
      PauseDetector pauses,
      Runnable onChange,
      @Nullable Supplier<Following> following) {
    this.following = following;
    this.plan = plan;
    this.inherited = inherited;
    this.onChange = onChange;
    InetSocketAddress sidecar = plan.sidecar();
    if (sidecar != null) {
      pollers.put(
          ProbeKind.SIDECAR,
          new Poller<>(
              loop,
              pauses,
              plan.sidecarTiming(),
              Schedule.OF_SIDECAR,
              opener(ProbeKind.SIDECAR, sidecar, probes),
              onChange));
    } else {
      plan.parts()
          .forEach(
              (kind, address) ->
                  pollers.put(
                      kind,
                      new Poller<>(
                          loop,
                          pauses,
                          plan.timing(),
                          Schedule.onTheBeat(),
                          opener(kind, address, probes),
                          this::changed)));
    }
    othersPass = othersPass(inherited);
  }

  Plan plan() {
    return plan;
  }

  /** Only for a plan that {@linkplain Plan#connectsAs connects as} the present one. */
  void follow(Plan next) {
    if (!next.equals(plan)) {
      plan = next;
      lastRead = null;
      Settings.Probing timing = next.sidecar() == null ? next.timing() : next.sidecarTiming();
      pollers.values().forEach(poller -> poller.retime(timing));
    }
  }

  Observations observations() {
    Poller<?> sidecar = pollers.get(ProbeKind.SIDECAR);
    return sidecar == null ? probed() : reported(sidecar.latest());
  }

  @SuppressWarnings("ReferenceEquality") // An equal answer would merely be read again.
  private Observations reported(@Nullable Observation<?> poll) {
    if (poll == null) {
      return inherited;
    }
    if (lastRead == null || lastRead.sidecar() != poll) {
      Observations seen = new Observations(Map.of(ProbeKind.SIDECAR, poll));
      lastRead = SidecarObservations.read(requireNonNull(seen.sidecar()), plan);
    }
    return lastRead;
  }

  private Observations probed() {
    Map<ProbeKind<?>, Observation<?>> latest = new HashMap<>(inherited.byKind());
    latest.remove(ProbeKind.SIDECAR);
    pollers.forEach(
        (kind, poller) ->
            Optional.ofNullable(poller.latest())
                .ifPresent(seen -> latest.put(kind, advised(kind, seen))));
    return new Observations(latest);
  }

  private Observation<?> advised(ProbeKind<?> kind, Observation<?> seen) {
    String port = plan.ownPorts().get(kind);
    return port == null ? seen : OwnServerAdvice.addTo(seen, kind, port);
  }

  boolean isInDoubt() {
    return pollers.values().stream().anyMatch(poller -> poller.isInDoubt() || reportsDoubt(poller));
  }

  private static boolean reportsDoubt(Poller<?> poller) {
    Observation<?> seen = poller.latest();
    SidecarReport report =
        seen != null && seen.fact() instanceof SidecarFact fact ? fact.report() : null;
    return report != null && report.inDoubt();
  }

  boolean isPending() {
    return pollers.values().stream().anyMatch(Poller::isPending);
  }

  void probeNow() {
    pollers.values().forEach(Poller::probeNow);
  }

  void close() {
    pollers.values().forEach(Poller::close);
  }

  private <F extends Fact> Function<Runnable, Probe<F>> opener(
      ProbeKind<F> kind, InetSocketAddress address, Probes probes) {
    Target target = new Target(address, plan.names(), plan.timing().timeout());
    return onLost ->
        kind.opener.open(
            probes, target, new ProbeKind.Context(plan, () -> othersPass, onLost, following));
  }

  private void changed() {
    boolean before = othersPass;
    othersPass = othersPass(observations());
    Poller<?> supervisor = pollers.get(ProbeKind.SUPERVISOR);
    if (othersPass && !before && supervisor != null) {
      supervisor.probeNow();
    }
    onChange.run();
  }

  private boolean othersPass(Observations seen) {
    Observation<ApiserverFact> api = seen.apiserver();
    EtcdView view = seen.etcdView();
    return api != null
        && (api.fact().status() == 200 || plan.timing().ignoresAllOf(api.fact()))
        && (!plan.has(ProbeKind.ETCD) || (view != null && view.quorum()));
  }
}

package dev.joingate.admission;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.config.Listener;
import dev.joingate.config.Role;
import dev.joingate.config.Settings;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Loop;
import dev.joingate.monitor.ServerPort;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** The decision about every server at one moment. Immutable: each step makes the next one. */
public final class Admission {
  private final HomeMemory memory;
  private final Map<String, Map<Check, Outcome>> checks;
  private final Map<String, ListenerState> listeners;
  private final OnceAdmitted onceAdmitted;
  private final @Nullable HomeEvent event;

  /** The ports that could show a hidden home to be working, while a takeover hangs on that. */
  private final Set<ServerPort> homePorts;

  private Admission(
      HomeMemory memory,
      Map<String, Map<Check, Outcome>> checks,
      Map<String, ListenerState> listeners,
      OnceAdmitted onceAdmitted,
      @Nullable HomeEvent event,
      Set<ServerPort> homePorts) {
    this.homePorts = homePorts;
    this.memory = memory;
    this.checks = checks;
    this.listeners = listeners;
    this.onceAdmitted = onceAdmitted;
    this.event = event;
  }

  /** Nobody is admitted; only the history is known. */
  public static Admission start(History history) {
    return start(history, OnceAdmitted.NONE, 0);
  }

  /**
   * A sidecar's fact from before {@code now} may be older than the saved revision, and has no say.
   */
  public static Admission start(History history, OnceAdmitted onceAdmitted, long now) {
    return new Admission(
        HomeMemory.from(history, now - 1), Map.of(), Map.of(), onceAdmitted, null, Set.of());
  }

  public Admission next(Evidence evidence) {
    return after(HomePolicy.step(memory, evidence), evidence);
  }

  /** Makes this server's cluster home. Empty unless its etcd is a voter with quorum. */
  public Optional<Admission> adopt(String serverId, Evidence evidence) {
    return HomePolicy.adopt(memory, serverId, evidence).map(decision -> after(decision, evidence));
  }

  private Admission after(HomeDecision decision, Evidence evidence) {
    Map<String, Map<Check, Outcome>> outcomes = new HashMap<>();
    boolean viaSidecars = evidence.settings().mode() == Settings.Mode.VIA_SIDECARS;
    HomeMemory known =
        viaSidecars
            ? decision.memory().under(SidecarCaCheck.authorities(decision, evidence))
            : decision.memory();
    for (Server server : evidence.servers()) {
      Map<Check, Outcome> own =
          Checks.of(server, evidence, new ClusterCheck(decision, evidence).of(server));
      Outcome objection =
          viaSidecars
              ? SidecarCaCheck.objection(
                  server, known.authorities(), decision.isUndecided(), evidence)
              : OtherCaServers.objection(server, decision, evidence);
      if (objection != null) {
        own.put(Check.CLUSTER, objection);
      }
      outcomes.put(server.id(), own);
    }
    Set<String> oldCas = history().authorities();
    boolean newCa = !oldCas.isEmpty() && Collections.disjoint(oldCas, known.authorities());
    OnceAdmitted remembered =
        newCa ? OnceAdmitted.NONE : onceAdmitted.after(outcomes, known.history(), evidence);
    Map<String, ListenerState> next = new HashMap<>();
    for (Listener listener : evidence.settings().listeners()) {
      next.put(
          listener.name(),
          ListenerAdmission.decide(
              listener, on(listener.name()), outcomes, decision.memory(), remembered, evidence));
    }
    List<Server> passing =
        evidence.servers().stream()
            .filter(
                server ->
                    next.values().stream()
                        .anyMatch(one -> one.of(server.id()).damper().qualified()))
            .toList();
    boolean contested =
        known.state() instanceof HomeState.Claimed
            || decision.selection() instanceof HomeDecision.Hidden;
    return new Admission(
        known,
        outcomes,
        next,
        remembered.with(passing, known.history(), evidence),
        decision.event().orElse(null),
        contested ? new UnseenVoters(known, evidence).ports() : Set.of());
  }

  private ListenerState on(String listener) {
    return listeners.getOrDefault(listener, ListenerState.NEW);
  }

  public Verdict verdict(String listener, String serverId) {
    return on(listener).of(serverId).verdict();
  }

  /** A measure of how much fails on the server. As a last resort, the lowest goes first. */
  public int failing(String listener, String serverId) {
    return on(listener).of(serverId).failing();
  }

  /** Whether the last resort is off, and there are servers that it would try on this listener. */
  public boolean lastResortWouldHelp(String listener) {
    return on(listener).lastResort() == LastResort.Status.WOULD_HELP;
  }

  /** Whether the listener is about to know if it has a last resort. */
  public boolean isLastResortPending(String listener) {
    return on(listener).lastResort() == LastResort.Status.PENDING;
  }

  /** Whether a decision depends on a check of this port. */
  public boolean needsPortCheck(ServerPort port, boolean hasConnections) {
    ServerOnListener.PortNeed need = on(port.listener()).of(port.serverId()).portNeed();
    return homePorts.contains(port)
        || need == ServerOnListener.PortNeed.LAST_RESORT
        || (need == ServerOnListener.PortNeed.OPEN_CONNECTIONS && hasConnections);
  }

  /** Whether the server is one of home's etcd members, with nothing known against it. */
  public boolean isKnownMember(Server server) {
    return server.has(Role.ETCD) && onceAdmitted.includes(server);
  }

  /** Whether this machine's own cluster is the smaller one, beside servers under another CA. */
  @API(status = INTERNAL)
  public boolean isOutvotedByOtherCa() {
    // Nothing else is foreign while there is no home.
    return memory.home().isEmpty()
        && checks.values().stream()
            .map(own -> own.get(Check.CLUSTER))
            .anyMatch(outcome -> outcome != null && outcome.reason() == Reason.FOREIGN_CLUSTER);
  }

  /** Whether home answers with quorum, or cannot be seen and shows a sign of life. */
  @API(status = INTERNAL)
  public boolean homeWorks(Evidence evidence) {
    return memory.state() instanceof HomeState.Serving
        || new UnseenVoters(memory, evidence).signOfLife().isPresent();
  }

  /** The clients' ports that could give such a sign, where a voter's sidecar is silent. */
  @API(status = INTERNAL)
  public Set<ServerPort> portsOfUnseenHome(Evidence evidence) {
    return new UnseenVoters(memory, evidence).ports();
  }

  /** The servers that have fallen lately. */
  @API(status = INTERNAL)
  public List<Flapping> flapping(long now) {
    List<Flapping> all = new ArrayList<>();
    listeners.forEach((name, listener) -> all.addAll(listener.flapping(name, now)));
    return all;
  }

  /** With the falls that another daemon saw, which count from the next step on. */
  @API(status = INTERNAL)
  public Admission inheriting(List<Flapping> seen, long now) {
    Map<String, ListenerState> next = new HashMap<>(listeners);
    for (Flapping one : seen) {
      next.computeIfPresent(one.listener(), (name, listener) -> listener.inheriting(one, now));
    }
    return new Admission(memory, checks, next, onceAdmitted, null, homePorts);
  }

  public OnceAdmitted onceAdmitted() {
    return onceAdmitted;
  }

  public Map<Check, Outcome> checks(String serverId) {
    return checks.getOrDefault(serverId, Map.of());
  }

  /**
   * The listeners that one more pass would admit the server to, so that it is worth asking early.
   */
  public Set<String> awaitingSecondPass(String serverId) {
    Set<String> waiting = new HashSet<>();
    listeners.forEach(
        (listener, row) -> {
          FlapDamper damper = row.of(serverId).damper();
          if (damper.passingSince() != Loop.NEVER && !damper.qualified() && damper.hold() == 0) {
            waiting.add(listener);
          }
        });
    return waiting;
  }

  /** Whether the server is still waiting for its first or second pass on some listener. */
  public boolean isUndecided(String serverId) {
    return listeners.values().stream()
        .anyMatch(listener -> listener.of(serverId).verdict().reason() == Reason.PROBING);
  }

  public History history() {
    return memory.history();
  }

  /** What this step did to the home cluster, if it is something an operator must hear of. */
  public Optional<String> news() {
    return Optional.ofNullable(event).map(HomeEvent::message);
  }
}

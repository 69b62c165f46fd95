package dev.joingate.control;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.admission.Admission;
import dev.joingate.admission.Evidence;
import dev.joingate.admission.Reason;
import dev.joingate.admission.ServerDrain;
import dev.joingate.admission.Verdict;
import dev.joingate.config.Listener;
import dev.joingate.config.Settings;
import dev.joingate.discovery.Roster;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Observations;
import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Following;
import dev.joingate.probes.SidecarReport;
import dev.joingate.routing.Pool;
import dev.joingate.routing.Table;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Everything that control knew at one moment. Immutable, so any thread may read it.
 *
 * @param settled the first probes are done, or have had their time
 * @param adoption what a sidecar tells its readers of an {@code adopt} that it was given
 * @param inDoubt ids of the servers that may just have crashed
 */
public record Snapshot(
    Evidence evidence,
    Admission admission,
    Table table,
    Instant time,
    Map<Place, Instant> since,
    List<Change> changes,
    boolean settled,
    SidecarReport.@Nullable Adoption adoption,
    Set<String> inDoubt) {
  public Snapshot(
      Evidence evidence,
      Admission admission,
      Table table,
      Instant time,
      Map<Place, Instant> since,
      List<Change> changes,
      boolean settled) {
    this(evidence, admission, table, time, since, changes, settled, null, Set.of());
  }

  /** A server on a listener. */
  public record Place(String listener, String serverId) {}

  public Settings settings() {
    return evidence.settings();
  }

  public List<Server> servers() {
    return evidence.servers();
  }

  public Observations observations(Server server) {
    return evidence.observations().getOrDefault(server.id(), Observations.NONE);
  }

  public Verdict verdict(Listener listener, Server server) {
    return admission.verdict(listener.name(), server.id());
  }

  /** Whether every listener has a server that is admitted or late. A last resort does not count. */
  public boolean isServing() {
    return table.pools().values().stream().allMatch(Pool::hasFitServer);
  }

  /** Whether the server is in use wherever its roles let it be. */
  public boolean isAdmitted(Server server) {
    return settings().listeners().stream()
        .map(listener -> verdict(listener, server))
        .allMatch(verdict -> verdict.isFit() || verdict.reason() == Reason.ETCD_ONLY);
  }

  /** Whether some listener would send the server a new connection. */
  @API(status = INTERNAL)
  public boolean isInUse(Server server) {
    return settings().listeners().stream()
        .anyMatch(listener -> verdict(listener, server).state().usable());
  }

  /** The server that runs where this daemon does, if there is exactly one. */
  @API(status = INTERNAL)
  public Optional<Server> thisMachine() {
    return ThisMachine.among(servers(), table.owners(), settings().checks());
  }

  /** The drain that was ordered on the server itself, if there is one. */
  @API(status = INTERNAL)
  public Optional<ServerDrain> serverDrain(Server server) {
    return Optional.ofNullable(evidence.serverDrains().get(server.id()));
  }

  /** What to tell a server's sidecar. */
  Following following(String serverId, Connections connections) {
    Optional<Server> server = servers().stream().filter(one -> one.id().equals(serverId)).findAny();
    ServerDrain drain = evidence.serverDrains().get(serverId);
    return new Following(
        drain == null ? null : drain.order().id(),
        drain == null ? 0 : connections.openAnywhere(settings(), serverId),
        server.filter(this::isInUse).isPresent(),
        server.filter(this::isAdmitted).isPresent());
  }

  /** As {@link #named}, but on a sidecar no name means its own server. */
  @API(status = INTERNAL)
  public Server meantBy(String word) {
    if (!word.isEmpty()) {
      return named(word);
    }
    String choices = servers().stream().map(Server::label).collect(Collectors.joining(", "));
    return thisMachine()
        .filter(own -> settings().mode() == Settings.Mode.SIDECAR)
        .orElseThrow(() -> Declined.wrongCall("name the server, one of: " + choices));
  }

  /** The one server that goes by this id, name or address. */
  public Server named(String word) {
    List<Server> found = Roster.matching(servers(), word);
    if (found.isEmpty()) {
      found = servers().stream().filter(server -> callsItself(server, word.strip())).toList();
    }
    if (found.size() == 1) {
      return found.get(0);
    }
    String choices =
        (found.isEmpty() ? servers() : found)
            .stream().map(Server::label).collect(Collectors.joining(", "));
    String problem = found.isEmpty() ? "no server is called \"%s\"" : "\"%s\" is several servers";
    throw Declined.wrongCall(problem.formatted(word) + "; name one of: " + choices);
  }

  /**
   * Whether this balancer runs on a server that founded a cluster of its own, and so can serve
   * nobody.
   */
  @API(status = INTERNAL)
  public boolean isOnStrayServer() {
    return settings().mode() == Settings.Mode.DIRECT && admission.isOutvotedByOtherCa();
  }

  /** Only home names servers, so one in another cluster has just the name that its etcd gives. */
  private boolean callsItself(Server server, String word) {
    EtcdView view = observations(server).etcdView();
    return view != null
        && view.members().stream()
            .filter(member -> member.id().equals(view.memberId()))
            .map(EtcdMember::name)
            .flatMap(name -> Stream.of(name, settings().distribution().profile().nodeName(name)))
            .anyMatch(word::equalsIgnoreCase);
  }
}

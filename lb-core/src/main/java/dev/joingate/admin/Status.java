package dev.joingate.admin;

import static org.apiguardian.api.API.Status.INTERNAL;

import java.util.List;
import java.util.Map;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of {@code /v1/status}, {@code status --json} and {@code check --json}. Fields are only
 * ever added. Times are ISO 8601 in UTC.
 *
 * @param serving every listener has a server that is admitted or late; a last resort does not count
 * @param daemon who gave it; null where a command probed by itself
 * @param ownServer what a sidecar takes its own server to be; null on a balancer
 * @param cluster the balancer's {@code --cluster}, if it has one
 * @param pools by name; null from an older release, and where a command probed by itself
 */
public record Status(
    String version,
    String time,
    String distribution,
    boolean serving,
    Joining joining,
    @Nullable Cluster home,
    Map<String, ListenerStatus> listeners,
    List<ServerStatus> servers,
    List<String> warnings,
    List<Event> changes,
    @Nullable DaemonKind daemon,
    @Nullable List<Setting> ownServer,
    @Nullable String cluster,
    @Nullable Map<String, PoolStatus> pools) {
  public Status(
      String version,
      String time,
      String distribution,
      boolean serving,
      Joining joining,
      @Nullable Cluster home,
      Map<String, ListenerStatus> listeners,
      List<ServerStatus> servers,
      List<String> warnings,
      List<Event> changes,
      @Nullable DaemonKind daemon) {
    this(
        version,
        time,
        distribution,
        serving,
        joining,
        home,
        listeners,
        servers,
        warnings,
        changes,
        daemon,
        null,
        null,
        null);
  }

  public Status(
      String version,
      String time,
      String distribution,
      boolean serving,
      Joining joining,
      @Nullable Cluster home,
      Map<String, ListenerStatus> listeners,
      List<ServerStatus> servers,
      List<String> warnings,
      List<Event> changes) {
    this(
        version,
        time,
        distribution,
        serving,
        joining,
        home,
        listeners,
        servers,
        warnings,
        changes,
        null);
  }

  /**
   * One thing that a sidecar knows of its server.
   *
   * @param from a file, with its line if it is joingate's own; or an option, or the defaults
   */
  public record Setting(String name, String value, String from) {}

  /** Whether a new server could join now, and why. Agents and workers need only {@code serving}. */
  public record Joining(boolean possible, String detail) {}

  /**
   * The home cluster.
   *
   * @param leader a member id, or empty
   * @param spareFailures how many more voters may fail before quorum is lost; negative once it is
   */
  public record Cluster(
      String clusterId,
      long revision,
      boolean provisional,
      String leader,
      int voters,
      int spareFailures,
      List<Member> members) {}

  /**
   * An etcd member.
   *
   * @param server the id of the server that answers as this member, or empty
   */
  public record Member(
      String id, String name, boolean learner, List<String> peerUrls, String server) {}

  /**
   * A listener, with the connections that it refused by cause.
   *
   * @param lastResort how many servers it uses as a last resort
   */
  public record ListenerStatus(
      String bind, int admitted, int connections, Map<String, Long> refused, int lastResort) {
    public ListenerStatus(String bind, int admitted, int connections, Map<String, Long> refused) {
      this(bind, admitted, connections, refused, 0);
    }
  }

  /**
   * A server. Its id is its address, with its API port where that is its own.
   *
   * @param drainedBy any of {@code balancer} or {@code sidecar} for a drain on this daemon alone,
   *     {@code server} for an operator's on the server, and {@code shutdown}; null from an older
   *     release
   */
  public record ServerStatus(
      String id,
      String address,
      String name,
      List<String> roles,
      String source,
      Map<String, CheckStatus> checks,
      Map<String, Standing> listeners,
      @Nullable List<String> drainedBy) {
    public ServerStatus(
        String id,
        String address,
        String name,
        List<String> roles,
        String source,
        Map<String, CheckStatus> checks,
        Map<String, Standing> listeners) {
      this(id, address, name, roles, source, checks, listeners, null);
    }

    public String label() {
      return name.equals(id) ? id : name + " (" + id + ")";
    }
  }

  /**
   * A pool, with the connections that it refused by cause.
   *
   * @param serving it has a server that is admitted or late
   */
  public record PoolStatus(
      String bind,
      boolean serving,
      int admitted,
      int connections,
      int limit,
      Map<String, Long> refused,
      List<PoolServerStatus> servers) {}

  /** A pool's server. Its name is what the configuration calls it, and may be several servers'. */
  public record PoolServerStatus(
      String id,
      String name,
      String state,
      String reason,
      String detail,
      String since,
      int connections) {}

  /** One check of one server; a pass has the reason {@code ready}. */
  public record CheckStatus(boolean passed, String reason, String detail) {}

  /** One server on one listener. */
  public record Standing(
      String state, String reason, String detail, String since, int connections) {}

  /** A change of state or of reason. */
  public record Event(
      String time,
      String server,
      String listener,
      String from,
      String to,
      String reason,
      String detail) {}

  public Status withServers(List<ServerStatus> only) {
    return new Status(
        version,
        time,
        distribution,
        serving,
        joining,
        home,
        listeners,
        only,
        warnings,
        List.of(),
        daemon,
        ownServer,
        cluster,
        pools);
  }

  @API(status = INTERNAL)
  public Status onHost(@Nullable String name, Map<String, PoolStatus> itsPools) {
    return new Status(
        version,
        time,
        distribution,
        serving,
        joining,
        home,
        listeners,
        servers,
        warnings,
        changes,
        daemon,
        ownServer,
        name,
        itsPools);
  }
}

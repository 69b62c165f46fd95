package dev.joingate.probes;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A sidecar's latest facts about its own server: the body of {@code /v1/facts}. A part is null if
 * the server has no such role, or has not been probed yet. Within one version, fields are only
 * added.
 *
 * @param time the server's wall clock, in milliseconds since 1970; no verdict depends on it
 * @param authorities fingerprints of the CAs that the sidecar verified its apiserver by
 * @param drain null unless the server has been drained on the server itself
 * @param adoption null unless an operator has lately adopted the server's cluster there
 * @param inDoubt a probe has just lost its connection, and the next will tell whether that was a
 *     crash
 */
public record SidecarReport(
    int version,
    long time,
    String distribution,
    List<String> roles,
    Set<String> authorities,
    @Nullable Aged<ApiserverFact> apiserver,
    @Nullable Aged<EtcdFact> etcd,
    @Nullable Aged<SupervisorFact> supervisor,
    @Nullable Drain drain,
    @Nullable Adoption adoption,
    boolean inDoubt) {
  public static final int VERSION = 1;

  public SidecarReport {
    roles = List.copyOf(roles);
    authorities = Set.copyOf(authorities);
  }

  public SidecarReport(
      int version,
      long time,
      String distribution,
      List<String> roles,
      Set<String> authorities,
      @Nullable Aged<ApiserverFact> apiserver,
      @Nullable Aged<EtcdFact> etcd,
      @Nullable Aged<SupervisorFact> supervisor) {
    this(
        version,
        time,
        distribution,
        roles,
        authorities,
        apiserver,
        etcd,
        supervisor,
        null,
        null,
        false);
  }

  /**
   * An order to every balancer to send the server nothing new.
   *
   * @param id new for each order
   * @param timeoutMillis how long a balancer keeps the open connections, from when it hears of it
   * @param forced it holds even for a balancer's last admitted server
   * @param forShutdown the machine is shutting down; otherwise an operator gave it
   */
  public record Drain(String id, long timeoutMillis, boolean forced, boolean forShutdown) {}

  /**
   * An operator's word that the cluster of this etcd member is the one to serve.
   *
   * @param id new for each order
   */
  public record Adoption(String id, String clusterId, String memberId) {}

  /**
   * A fact with its ages in place of times, so that no two clocks need agree.
   *
   * @param silentMillis how long the next probe has gone unanswered; negative until it is due
   * @param patienceMillis how long a probe may take before it is late
   * @param delayed the sidecar itself was paused or short of CPU, which explains any slowness
   */
  public record Aged<F extends Fact>(
      F fact,
      long startedAgoMillis,
      long finishedAgoMillis,
      long silentMillis,
      long patienceMillis,
      boolean delayed) {
    public Aged(
        F fact,
        long startedAgoMillis,
        long finishedAgoMillis,
        long silentMillis,
        long patienceMillis) {
      this(fact, startedAgoMillis, finishedAgoMillis, silentMillis, patienceMillis, false);
    }
  }
}

package dev.joingate.monitor;

import dev.joingate.probes.ApiserverFact;
import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Failure;
import dev.joingate.probes.SidecarFact;
import dev.joingate.probes.SupervisorFact;
import org.jspecify.annotations.Nullable;

/**
 * The latest observation of each part of one server; null where there is none.
 *
 * @param sidecar the answer that the parts came from, if they were not probed directly
 */
public record Observations(
    @Nullable Observation<ApiserverFact> apiserver,
    @Nullable Observation<EtcdFact> etcd,
    @Nullable Observation<SupervisorFact> supervisor,
    @Nullable Observation<SidecarFact> sidecar) {
  public static final Observations NONE = new Observations(null, null, null);

  public Observations(
      @Nullable Observation<ApiserverFact> apiserver,
      @Nullable Observation<EtcdFact> etcd,
      @Nullable Observation<SupervisorFact> supervisor) {
    this(apiserver, etcd, supervisor, null);
  }

  /** Why the sidecar could not be read, if there is one and it could not. */
  public @Nullable Failure sidecarFailure() {
    return sidecar == null ? null : sidecar.fact().failure();
  }

  public boolean anyOverdue(long now) {
    return (apiserver != null && apiserver.overdue(now))
        || (etcd != null && etcd.overdue(now))
        || (supervisor != null && supervisor.overdue(now))
        || (sidecar != null && sidecar.overdue(now));
  }

  public @Nullable EtcdView etcdView() {
    return etcd == null ? null : etcd.fact().view();
  }
}

package dev.joingate.monitor;

import dev.joingate.probes.ApiserverFact;
import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.SupervisorFact;
import org.jspecify.annotations.Nullable;

/** The latest observation of each part of one server; null where there is none. */
public record Observations(
    @Nullable Observation<ApiserverFact> apiserver,
    @Nullable Observation<EtcdFact> etcd,
    @Nullable Observation<SupervisorFact> supervisor) {
  public static final Observations NONE = new Observations(null, null, null);

  public @Nullable EtcdView etcdView() {
    return etcd == null ? null : etcd.fact().view();
  }
}

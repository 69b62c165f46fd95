package dev.joingate.control;

import dev.joingate.admission.Admission;
import dev.joingate.admission.Check;
import dev.joingate.admission.Evidence;
import dev.joingate.admission.Outcome;
import dev.joingate.admission.ServerDrain;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Observations;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.SidecarReport;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * What a sidecar has been ordered about its own server, and passes on in its facts. The loop's
 * thread owns it.
 */
final class OwnServerOrders {
  /** The server's key in the state file. Its id would not do: that changes as it is discovered. */
  private static final String KEY = "this-server";

  /** Long enough for the other servers to be joined again. */
  private static final long ADOPTION_LASTS = Duration.ofDays(1).toNanos();

  /** An adoption changes the list of servers, and so the connection that probes this one. */
  private static final long SETTLING = Duration.ofSeconds(5).toNanos();

  private record Adopted(SidecarReport.Adoption order, String etcdSession, long at) {}

  private @Nullable ServerDrain drain;
  private @Nullable Adopted adopted;

  /** A drain from before a restart has had its time. */
  OwnServerOrders(Map<String, SidecarReport.Drain> saved, long now) {
    SidecarReport.Drain order = saved.get(KEY);
    drain = order == null ? null : new ServerDrain(order, now);
  }

  @Nullable ServerDrain drain() {
    return drain;
  }

  /** A shutdown leaves an operator's drain an operator's, which then outlasts the boot. */
  void beginDrain(Duration timeout, boolean force, boolean forShutdown, long now) {
    SidecarReport.Drain before = drain == null ? null : drain.order();
    SidecarReport.Drain order =
        forShutdown && before != null
            ? new SidecarReport.Drain(
                newId(), timeout.toMillis(), force || before.forced(), before.forShutdown())
            : new SidecarReport.Drain(newId(), timeout.toMillis(), force, forShutdown);
    drain = ServerDrain.from(now, order);
  }

  void endDrain() {
    drain = null;
  }

  LiveState.@Nullable Adopted liveAdoption(Server own, Evidence evidence) {
    return adoption(own, evidence) == null || adopted == null
        ? null
        : new LiveState.Adopted(
            adopted.order(), Duration.ofNanos(evidence.now() - adopted.at()).toMillis());
  }

  /** The other daemon vouches for an adoption now, so it holds for the etcd that answers now. */
  void inherit(LiveState.Orders orders, @Nullable Server own, Evidence evidence) {
    LiveState.Drain theirs = orders.ownDrain();
    drain = theirs == null ? null : theirs.from(evidence.now());
    LiveState.Adopted adoption = orders.adopted();
    EtcdView view = own == null ? null : viewOf(own, evidence);
    if (adoption != null && view != null) {
      long at = evidence.now() - Duration.ofMillis(adoption.agoMillis()).toNanos();
      adopted = new Adopted(adoption.order(), view.session(), at);
    }
  }

  /** A drain for a shutdown is not saved, so that nothing has to end it after the boot. */
  Map<String, SidecarReport.Drain> toSave() {
    return drain == null || drain.order().forShutdown() ? Map.of() : Map.of(KEY, drain.order());
  }

  /** After an {@code adopt}: passes it on if it has left this server in home. */
  void noteAdoption(Server own, Admission admission, Evidence evidence) {
    EtcdView view = viewOf(own, evidence);
    Outcome cluster = admission.checks(own.id()).get(Check.CLUSTER);
    adopted =
        view == null || cluster == null || !cluster.passed()
            ? null
            : new Adopted(
                new SidecarReport.Adoption(newId(), view.clusterId(), view.memberId()),
                view.session(),
                evidence.now());
  }

  /**
   * Only while the etcd that was adopted still answers on the same connection: one that has been
   * reset or wiped since can have the same ids.
   */
  SidecarReport.@Nullable Adoption adoption(Server own, Evidence evidence) {
    EtcdView view = viewOf(own, evidence);
    if (adopted == null || view == null) {
      return null;
    }
    long age = evidence.now() - adopted.at();
    if (age < SETTLING) {
      adopted = new Adopted(adopted.order(), view.session(), adopted.at());
    }
    return view.session().equals(adopted.etcdSession()) && age < ADOPTION_LASTS
        ? adopted.order()
        : null;
  }

  private static @Nullable EtcdView viewOf(Server server, Evidence evidence) {
    return evidence.observations().getOrDefault(server.id(), Observations.NONE).etcdView();
  }

  private static String newId() {
    return Long.toHexString(ThreadLocalRandom.current().nextLong());
  }
}

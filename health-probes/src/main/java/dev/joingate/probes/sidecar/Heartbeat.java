package dev.joingate.probes.sidecar;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Fact;
import dev.joingate.probes.SidecarReport;
import dev.joingate.probes.SidecarReport.Aged;
import java.util.List;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * The numbers of a report that move all the time. With the last whole report they make the next
 * one.
 *
 * @param apiserver like the other parts: started ago, finished ago, silent, patience, and 1 if
 *     delayed
 * @param counters etcd's revision, raft index, applied index, size and size in use. A revision is
 *     judged by when it was read, so fresh ages must never come without it
 */
@API(status = INTERNAL)
public record Heartbeat(
    long time,
    @Nullable List<Long> apiserver,
    @Nullable List<Long> etcd,
    @Nullable List<Long> supervisor,
    @Nullable List<Long> counters,
    boolean inDoubt) {

  public static Heartbeat of(SidecarReport report) {
    EtcdView view = viewIn(report.etcd());
    return new Heartbeat(
        report.time(),
        ages(report.apiserver()),
        ages(report.etcd()),
        ages(report.supervisor()),
        view == null
            ? null
            : List.of(
                view.revision(),
                view.storage().raftIndex(),
                view.storage().appliedIndex(),
                view.storage().dbSize(),
                view.storage().dbSizeInUse()),
        report.inDoubt());
  }

  /** Whether the two differ in nothing but a heartbeat's numbers. */
  public static boolean suffices(SidecarReport last, SidecarReport next) {
    Heartbeat beat = of(next);
    return beat.hasThePartsOf(last) && beat.applyTo(last).equals(beat.applyTo(next));
  }

  /** The report with these numbers. Throws unless they are those of the same parts. */
  SidecarReport applyTo(SidecarReport report) {
    if (!hasThePartsOf(report)) {
      throw new IllegalArgumentException("the heartbeat is about other parts");
    }
    return new SidecarReport(
        report.version(),
        time,
        report.distribution(),
        report.roles(),
        report.authorities(),
        aged(report.apiserver(), apiserver),
        aged(counted(report.etcd()), etcd),
        aged(report.supervisor(), supervisor),
        report.drain(),
        report.adoption(),
        inDoubt);
  }

  private boolean hasThePartsOf(SidecarReport report) {
    return (apiserver == null) == (report.apiserver() == null)
        && (etcd == null) == (report.etcd() == null)
        && (supervisor == null) == (report.supervisor() == null)
        && (counters == null) == (viewIn(report.etcd()) == null);
  }

  private @Nullable Aged<EtcdFact> counted(@Nullable Aged<EtcdFact> part) {
    EtcdView view = viewIn(part);
    if (view == null || counters == null) {
      return part;
    }
    EtcdView.Storage storage =
        new EtcdView.Storage(
            view.storage().version(),
            counters.get(1),
            counters.get(2),
            counters.get(3),
            counters.get(4),
            view.storage().quota());
    return new Aged<>(
        EtcdFact.of(
            new EtcdView(
                view.session(),
                view.clusterId(),
                view.memberId(),
                view.learner(),
                view.leader(),
                view.quorum(),
                counters.get(0),
                view.members(),
                view.alarms(),
                storage)),
        0,
        0,
        0,
        0);
  }

  private static <F extends Fact> @Nullable Aged<F> aged(
      @Nullable Aged<F> part, @Nullable List<Long> ages) {
    return part == null || ages == null
        ? null
        : new Aged<>(
            part.fact(),
            Reports.age(ages.get(0)),
            Reports.age(ages.get(1)),
            Reports.age(ages.get(2)),
            Reports.age(ages.get(3)),
            ages.get(4) != 0);
  }

  private static @Nullable List<Long> ages(@Nullable Aged<?> part) {
    return part == null
        ? null
        : List.of(
            part.startedAgoMillis(),
            part.finishedAgoMillis(),
            part.silentMillis(),
            part.patienceMillis(),
            part.delayed() ? 1L : 0L);
  }

  private static @Nullable EtcdView viewIn(@Nullable Aged<EtcdFact> part) {
    return part == null ? null : part.fact().view();
  }
}

package dev.joingate.monitor;

import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Fact;
import dev.joingate.probes.SidecarFact;
import dev.joingate.probes.SidecarReport;
import java.util.Arrays;
import java.util.List;

/** The part of a fact whose change matters, as opposed to revisions and sizes that always move. */
final class FactSummary {
  private FactSummary() {}

  static Object of(Fact fact) {
    SidecarReport report = fact instanceof SidecarFact sidecar ? sidecar.report() : null;
    if (report != null) {
      return Arrays.asList(
          ProbeKind.PARTS.stream()
              .map(kind -> kind.reader.from(report))
              .map(part -> part == null ? "none" : of(part.fact()))
              .toList(),
          report.distribution(),
          report.roles(),
          report.authorities(),
          report.drain(),
          report.adoption(),
          report.inDoubt());
    }
    EtcdView view = fact instanceof EtcdFact etcd ? etcd.view() : null;
    return view == null
        ? fact
        : List.of(view.session(), view.learner(), view.quorum(), view.members(), view.alarms());
  }
}

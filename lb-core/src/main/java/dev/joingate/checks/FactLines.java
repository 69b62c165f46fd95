package dev.joingate.checks;

import dev.joingate.probes.SidecarReport;
import dev.joingate.probes.sidecar.Heartbeat;
import dev.joingate.probes.sidecar.StreamFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what each report is to the readers, all of whom have had the same whole reports. */
final class FactLines {
  /** What a report brings. */
  enum News {
    /** Nothing that cannot wait for a reader's next heartbeat. */
    NONE,
    /** A probe has become late or prompt, or has lost its connection, which a heartbeat shows. */
    TIMING,
    FACTS
  }

  private @Nullable SidecarReport last;

  /** Every reader must then be sent the {@link #line} for it, unless this is {@code NONE}. */
  News next(SidecarReport report) {
    SidecarReport before = last;
    last = report;
    if (before == null || !Heartbeat.suffices(before, report)) {
      return News.FACTS;
    }
    boolean same =
        before.inDoubt() == report.inDoubt() && lateness(before).equals(lateness(report));
    return same ? News.NONE : News.TIMING;
  }

  static String line(News news, SidecarReport report, long uptimeMillis) {
    return news == News.FACTS
        ? StreamFormat.facts(report, uptimeMillis)
        : StreamFormat.heartbeat(report, uptimeMillis);
  }

  private static List<Boolean> lateness(SidecarReport report) {
    return Stream.of(report.apiserver(), report.etcd(), report.supervisor())
        .flatMap(Stream::ofNullable)
        .flatMap(
            part ->
                Stream.of(
                    part.silentMillis() > part.patienceMillis(),
                    part.startedAgoMillis() - part.finishedAgoMillis() > part.patienceMillis(),
                    part.delayed()))
        .toList();
  }
}

package dev.joingate.doctor;

import dev.joingate.control.Snapshot;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Observation;
import dev.joingate.probes.ClockOffset;
import dev.joingate.probes.SidecarFact;
import dev.joingate.probes.SidecarReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Whether the servers and this machine agree on the time. */
final class ClockRules {
  private static final long TOLERANCE_MILLIS = 2000;
  private static final long MILLI = 1_000_000;

  private ClockRules() {}

  static void apply(Examination exam) {
    Map<String, ClockOffset> clocks = new LinkedHashMap<>();
    List<String> unread = new ArrayList<>();
    for (Server server : exam.snapshot.servers()) {
      offset(exam, server)
          .ifPresentOrElse(
              offset -> clocks.put(server.label(), offset), () -> unread.add(server.name()));
    }
    if (!unread.isEmpty()) {
      exam.skip(
          "clocks",
          "no time was heard from " + String.join(", ", unread),
          "run doctor again when they answer");
    }
    clocks.put("this machine (" + exam.seen.here() + ")", new ClockOffset(0, 0));
    // The median is the clock that most agree with; of two, it is this machine's.
    List<ClockOffset> sorted =
        clocks.values().stream().sorted(Comparator.comparing(ClockOffset::middleMillis)).toList();
    ClockOffset usual =
        Collections.min(
            List.of(sorted.get(sorted.size() / 2), sorted.get((sorted.size() - 1) / 2)),
            Comparator.comparing(offset -> Math.abs(offset.middleMillis())));
    clocks.forEach(
        (machine, own) -> {
          if (own.leastMillis() - usual.mostMillis() > TOLERANCE_MILLIS
              || usual.leastMillis() - own.mostMillis() > TOLERANCE_MILLIS) {
            long seconds = Math.round((own.middleMillis() - usual.middleMillis()) / 1000.0);
            exam.warn(
                Problem.CLOCK_SKEW,
                "the clock of %s is wrong, so new certificates and tokens can be refused"
                    .formatted(machine),
                List.of(
                    "it is about %d s %s the others"
                        .formatted(Math.abs(seconds), seconds > 0 ? "ahead of" : "behind")),
                Step.of("On that machine:", "timedatectl set-ntp true"));
          }
        });
  }

  private static Optional<ClockOffset> offset(Examination exam, Server server) {
    Observation<SidecarFact> poll = exam.snapshot.observations(server).sidecar();
    SidecarReport report = poll == null ? null : poll.fact().report();
    if (poll != null && report != null) {
      long ahead = report.time() - exam.snapshot.time().toEpochMilli();
      long now = exam.snapshot.evidence().now();
      return Optional.of(
          new ClockOffset(
              ahead + (now - poll.finishedAt()) / MILLI, ahead + (now - poll.startedAt()) / MILLI));
    }
    return server.ports().keySet().stream()
        .map(port -> exam.seen.ports().get(new Snapshot.Place(port, server.id())))
        .flatMap(fact -> Stream.ofNullable(fact == null ? null : fact.clock()))
        .min(Comparator.comparing(offset -> offset.mostMillis() - offset.leastMillis()));
  }
}

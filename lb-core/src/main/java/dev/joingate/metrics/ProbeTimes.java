package dev.joingate.metrics;

import dev.joingate.control.Snapshot;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Observation;
import dev.joingate.monitor.Observations;
import io.micrometer.core.instrument.Timer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Feeds each answered probe's duration to its histogram, without ever waiting for a scrape. */
final class ProbeTimes {
  private volatile Map<List<String>, Timer> timers = Map.of();

  /** The control thread owns this. */
  private Map<List<String>, Long> counted = Map.of();

  /** Makes the histograms for the probes that there are now. */
  void read(Readings readings, Snapshot snapshot) {
    Map<List<String>, Timer> next = new HashMap<>();
    forEachProbe(
        snapshot,
        (key, seen) ->
            next.put(
                key,
                readings.timer(
                    "probe.duration",
                    "How long answered probes took",
                    "server",
                    key.get(0),
                    "probe",
                    key.get(1))));
    timers = next;
  }

  void observe(Snapshot snapshot) {
    Map<List<String>, Long> next = new HashMap<>();
    forEachProbe(
        snapshot,
        (key, seen) -> {
          Timer timer = timers.get(key);
          Long last = counted.get(key);
          if (timer != null
              && seen.fact().failure() == null
              && (last == null || last != seen.startedAt())) {
            timer.record(seen.finishedAt() - seen.startedAt(), TimeUnit.NANOSECONDS);
          }
          next.put(key, seen.startedAt());
        });
    counted = next;
  }

  private static void forEachProbe(
      Snapshot snapshot, BiConsumer<List<String>, Observation<?>> action) {
    for (Server server : snapshot.servers()) {
      Observations seen = snapshot.observations(server);
      BiConsumer<String, @Nullable Observation<?>> visit =
          (probe, one) -> {
            if (one != null) {
              action.accept(List.of(server.id(), probe), one);
            }
          };
      // What came through a sidecar was timed there.
      if (seen.sidecar() != null) {
        visit.accept("sidecar", seen.sidecar());
      } else {
        visit.accept("apiserver", seen.apiserver());
        visit.accept("etcd", seen.etcd());
        visit.accept("supervisor", seen.supervisor());
      }
    }
  }
}

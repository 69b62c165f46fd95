package dev.joingate.checks;

import dev.joingate.admission.ServerDrain;
import dev.joingate.config.Role;
import dev.joingate.config.Settings;
import dev.joingate.control.Snapshot;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Observation;
import dev.joingate.monitor.Observations;
import dev.joingate.monitor.SidecarObservations;
import dev.joingate.probes.Fact;
import dev.joingate.probes.SidecarReport;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes the report about this machine's server. */
final class Facts {
  static final String PATH = "/v1/facts";

  /** While a probe is nearly late, control publishes every 100 ms unless it gets no CPU. */
  private static final long STALLED_AFTER = Duration.ofMillis(200).toNanos();

  private Facts() {}

  /** The ages run to now, not to the snapshot, so a stalled sidecar's facts show as old. */
  static Optional<SidecarReport> of(Snapshot snapshot, long now) {
    return snapshot.thisMachine().map(server -> report(snapshot, server, now));
  }

  private static SidecarReport report(Snapshot snapshot, Server server, long now) {
    Observations seen = snapshot.observations(server);
    boolean stalled = now - snapshot.evidence().now() > STALLED_AFTER;
    boolean sidecar = snapshot.settings().mode() == Settings.Mode.SIDECAR;
    return new SidecarReport(
        SidecarReport.VERSION,
        snapshot.time().plusNanos(now - snapshot.evidence().now()).toEpochMilli(),
        snapshot.settings().distribution().id(),
        server.roles().stream().sorted().map(Role::id).toList(),
        snapshot.evidence().authorities(),
        aged(seen.apiserver(), stalled, now),
        aged(seen.etcd(), stalled, now),
        aged(seen.supervisor(), stalled, now),
        snapshot.serverDrain(server).filter(drain -> sidecar).map(ServerDrain::order).orElse(null),
        snapshot.adoption(),
        snapshot.inDoubt().contains(server.id()));
  }

  private static <F extends Fact> SidecarReport.@Nullable Aged<F> aged(
      @Nullable Observation<F> seen, boolean stalled, long now) {
    return SidecarObservations.aged(
        seen != null && stalled && seen.overdue(now) && seen.fact().failure() == null
            ? seen.asDelayed()
            : seen,
        now);
  }
}

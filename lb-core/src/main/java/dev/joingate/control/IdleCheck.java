package dev.joingate.control;

import dev.joingate.admission.Reason;
import dev.joingate.admission.State;
import dev.joingate.admission.Verdict;
import dev.joingate.config.Listener;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Observation;
import dev.joingate.monitor.Observations;
import dev.joingate.monitor.PortStatus;
import dev.joingate.monitor.ServerPort;
import java.time.Duration;
import java.util.Map;

/** Tells when a new decision would only repeat the last, as most would in a healthy cluster. */
final class IdleCheck {
  /** Names are still resolved again, and nobody takes the snapshot for stale. */
  static final long LONGEST = Duration.ofMillis(500).toNanos();

  /** A sidecar's reader tells a late probe from a stalled sidecar by how fresh the snapshot is. */
  private static final long NEARLY = Duration.ofMillis(150).toNanos();

  private IdleCheck() {}

  /** Every server is admitted, no answer has news and none is nearly overdue. */
  static boolean holds(
      Snapshot last, Map<String, Observations> seen, Map<ServerPort, PortStatus> ports, long now) {
    if (now - last.evidence().now() >= LONGEST
        || !last.settled()
        || ports.values().stream().anyMatch(PortStatus::dialsFailed)) {
      return false;
    }
    for (Server server : last.servers()) {
      Observations before = last.observations(server);
      Observations latest = seen.getOrDefault(server.id(), Observations.NONE);
      if (latest.anyOverdue(now + NEARLY)
          || !(isHeartbeat(before, latest) || latest.equals(before))) {
        return false;
      }
      for (Listener listener : last.settings().listeners()) {
        Verdict verdict = last.verdict(listener, server);
        if (verdict.state() != State.ADMITTED && verdict.reason() != Reason.ETCD_ONLY) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Heartbeats come from each sidecar in turn, and need no decision each. A report with news has
   * caused one already, so only the probes' timing is left to look at.
   */
  private static boolean isHeartbeat(Observations before, Observations latest) {
    if (latest.sidecarReport() == null || latest.byKind().size() != before.byKind().size()) {
      return false;
    }
    for (Observation<?> part : latest.byKind().values()) {
      if (part.slow() || part.delayed()) {
        return false;
      }
    }
    return true;
  }
}

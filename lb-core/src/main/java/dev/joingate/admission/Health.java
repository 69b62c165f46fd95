package dev.joingate.admission;

import dev.joingate.config.Listener;
import dev.joingate.monitor.Loop;
import dev.joingate.monitor.Observation;
import dev.joingate.monitor.Observations;
import dev.joingate.probes.Failure;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One server's checks, summed up for one listener.
 *
 * @param worst the root cause, or a pass
 * @param saidNo some check was answered with a no
 * @param harmful a failure or a silence that its open connections would suffer from too
 * @param lagging the first check whose probe is overdue or was slow
 * @param verifiedAt when the oldest of its probes began
 */
record Health(
    Outcome worst,
    boolean saidNo,
    boolean harmful,
    @Nullable Check lagging,
    long verifiedAt,
    @Nullable Outcome apiserver) {
  private static final Outcome PASS = Outcome.pass("all checks pass");

  static Health of(
      Map<Check, Outcome> outcomes, Observations seen, String listener, Evidence evidence) {
    boolean supervised =
        evidence.settings().distribution().supervisorListener().orElse("").equals(listener);
    Outcome worst = PASS;
    boolean saidNo = false;
    boolean harmful = false;
    Check lagging = null;
    long verifiedAt = evidence.now();
    for (Map.Entry<Check, Outcome> entry : outcomes.entrySet()) {
      Check check = entry.getKey();
      Outcome outcome = entry.getValue();
      if (check == Check.SUPERVISOR && !supervised) {
        continue;
      }
      Observation<?> probe = probeFor(check, seen);
      boolean overdue = probe != null && probe.overdue(evidence.now());
      boolean failed = !outcome.passed() && outcome.reason() != Reason.PROBING;
      worst = outcome.reason().compareTo(worst.reason()) < 0 ? outcome : worst;
      saidNo |= failed && !outcome.viewOnly();
      if (check != Check.SUPERVISOR || listener.equals(Listener.REGISTRATION)) {
        harmful |= failed || overdue;
      }
      if (lagging == null && (overdue || (probe != null && probe.slow()))) {
        lagging = check;
      }
      verifiedAt = Math.min(verifiedAt, probe == null ? Loop.NEVER : probe.startedAt());
    }
    Failure sidecar = seen.sidecarFailure();
    // A machine that refuses is alive: a sidecar's restart must not cost its server's clients.
    harmful &= sidecar == null || sidecar.kind() != Failure.Kind.REFUSED;
    long verified = worst.passed() ? verifiedAt : Loop.NEVER;
    return new Health(worst, saidNo, harmful, lagging, verified, outcomes.get(Check.APISERVER));
  }

  boolean passes() {
    return worst.passed();
  }

  private static @Nullable Observation<?> probeFor(Check check, Observations seen) {
    return switch (check) {
      case APISERVER -> seen.apiserver();
      case ETCD, CLUSTER -> seen.etcd();
      case SUPERVISOR -> seen.supervisor();
    };
  }
}

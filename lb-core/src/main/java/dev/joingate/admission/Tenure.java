package dev.joingate.admission;

import dev.joingate.monitor.Loop;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The clocks that decide when a server's open connections are closed.
 *
 * @param troubleSince since when it has been silent or out while another server was prompt
 * @param shutdownSince since when it has been going down by its own word
 */
record Tenure(long troubleSince, long shutdownSince) {
  static final Tenure NEW = new Tenure(Loop.NEVER, Loop.NEVER);

  private static final long TOLERANCE = Duration.ofSeconds(3).toNanos();

  /** Spreads the reconnects of a planned exit. */
  private static final long SPREAD = Duration.ofSeconds(5).toNanos();

  Tenure next(Health health, boolean anotherIsPrompt, long now) {
    Outcome apiserver = health.apiserver();
    Reason said = apiserver == null ? Reason.READY : apiserver.reason();
    // An apiserver closes its port before it finishes its requests.
    boolean goingDown =
        said == Reason.APISERVER_SHUTTING_DOWN
            || (shutdownSince != Loop.NEVER && said == Reason.APISERVER_UNREACHABLE);
    return new Tenure(
        since(troubleSince, health.harmful() && anotherIsPrompt, now),
        since(shutdownSince, goingDown, now));
  }

  Verdict.@Nullable Closing closing(Health health, @Nullable Long drainEnds, Evidence evidence) {
    long now = evidence.now();
    Reason reason = health.worst().reason();
    if (reason == Reason.FOREIGN_CLUSTER) {
      return new Verdict.Closing(now, reason);
    }
    if (drainEnds != null) {
      return gradually(drainEnds, Reason.DRAINED, now);
    }
    if (shutdownSince != Loop.NEVER) {
      long ends = shutdownSince + evidence.settings().relaying().drainTimeout().toNanos();
      return gradually(ends, Reason.APISERVER_SHUTTING_DOWN, now);
    }
    return troubleSince != Loop.NEVER && now - troubleSince >= TOLERANCE
        ? new Verdict.Closing(now, health.passes() ? Reason.SLOW_PROBE : reason)
        : null;
  }

  private static Verdict.@Nullable Closing gradually(long from, Reason cause, long now) {
    return now < from ? null : new Verdict.Closing(from + SPREAD, cause);
  }

  private static long since(long before, boolean holds, long now) {
    return !holds ? Loop.NEVER : before == Loop.NEVER ? now : before;
  }
}

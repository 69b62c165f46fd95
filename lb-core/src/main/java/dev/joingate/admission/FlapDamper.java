package dev.joingate.admission;

import dev.joingate.monitor.Loop;
import java.time.Duration;

/**
 * A server's run of passes on one listener, and how often it has fallen lately.
 *
 * @param passingSince when every check began to pass, or {@link Loop#NEVER}
 * @param qualified it has passed for long enough to be used
 * @param changedAt when {@code qualified} last changed
 * @param falls recent falls that the other servers did not share
 * @param blamed the last fall is counted in {@code falls}, and may yet turn out to be shared
 * @param unrefuted it was qualified once, and has not said no since
 */
record FlapDamper(
    long passingSince,
    boolean qualified,
    long changedAt,
    int falls,
    boolean blamed,
    boolean unrefuted) {
  static final FlapDamper NEW = new FlapDamper(Loop.NEVER, false, 0, 0, false, false);

  /** This long in one state, in or out, and earlier falls are forgotten. */
  private static final long MEMORY = Duration.ofSeconds(60).toNanos();

  /** Servers see one cluster-wide failure at different times, but within this. */
  private static final long SHARED_WITHIN = Duration.ofSeconds(6).toNanos();

  private static final long FIRST_HOLD = Duration.ofSeconds(2).toNanos();

  /** How long a flapping server must pass for. The first fall costs nothing. */
  long hold() {
    return falls < 2 ? 0 : Math.min(FIRST_HOLD << Math.min(falls - 2, 5), MEMORY);
  }

  /**
   * @param alone no other server is in use, so that holding this one back would be an outage
   * @param excused a fall now was announced by a drain, or is joingate's own doing
   */
  FlapDamper next(Health health, boolean alone, boolean excused, long now) {
    int recent = passingSince == Loop.NEVER || qualified ? remembered(now) : falls;
    if (!health.passes()) {
      boolean stillUnrefuted = unrefuted && !health.saidNo();
      if (qualified) {
        return new FlapDamper(
            Loop.NEVER, false, now, excused ? recent : recent + 1, !excused, stillUnrefuted);
      }
      // Failing again during a hold shows that it still flaps, so the count does not lapse.
      long quietSince = passingSince != Loop.NEVER && hold() > 0 ? now : changedAt;
      return new FlapDamper(
          Loop.NEVER, false, quietSince, recent, blamed && quietSince == changedAt, stillUnrefuted);
    }
    if (passingSince == Loop.NEVER) {
      return new FlapDamper(now, false, changedAt, recent, blamed, unrefuted);
    }
    // The second pass: every probe has passed again, in a run that began after the first.
    return !qualified && health.verifiedAt() >= passingSince + (alone ? 0 : hold())
        ? new FlapDamper(passingSince, true, now, falls, false, true)
        : this;
  }

  /** No server answers in time now, so a recent fall was the cluster's and not this server's. */
  FlapDamper forgiven(long now) {
    return blamed && now - changedAt < SHARED_WITHIN
        ? new FlapDamper(passingSince, qualified, changedAt, falls - 1, false, unrefuted)
        : this;
  }

  /** With the falls that another daemon saw. A hold starts again from this one's first pass. */
  FlapDamper inheriting(Flapping seen, long now) {
    long changed = now - Duration.ofMillis(seen.changedAgoMillis()).toNanos();
    return new FlapDamper(
        passingSince, qualified && !seen.held(), changed, seen.falls(), false, unrefuted);
  }

  private int remembered(long now) {
    return now - changedAt > MEMORY ? 0 : falls;
  }
}

package dev.joingate.pools;

import dev.joingate.admission.State;
import org.jspecify.annotations.Nullable;

/**
 * What a server's checks have shown. One failure makes it the last choice and a second puts it out;
 * two passes bring it back. Its first check decides alone.
 *
 * @param failure the latest, until it is admitted again
 * @param passes in a row, while it is out
 */
record Health(State state, @Nullable String failure, int passes) {
  static final Health UNCHECKED = new Health(State.OUT, null, 0);

  private static final Health ADMITTED = new Health(State.ADMITTED, null, 0);

  /** After a check, which passed if there is no failure. */
  Health after(@Nullable String failed) {
    if (failed != null) {
      return new Health(state == State.ADMITTED ? State.LATE : State.OUT, failed, 0);
    }
    return state == State.OUT && failure != null && passes == 0
        ? new Health(State.OUT, failure, 1)
        : ADMITTED;
  }

  /** Whether the next check may change its state, and so should not wait for the interval. */
  boolean isInDoubt() {
    return state == State.LATE || passes > 0;
  }
}

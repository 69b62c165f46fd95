package dev.joingate.admission;

import dev.joingate.monitor.Loop;

/** One server on one listener: its verdict, and what the next verdict needs to know of the past. */
record Seat(Verdict verdict, Streak streak, Tenure tenure) {
  static final Seat NEW =
      new Seat(
          new Verdict(State.OUT, Reason.PROBING, "", Loop.NEVER, Loop.NEVER, null),
          Streak.NEW,
          Tenure.NEW);
}

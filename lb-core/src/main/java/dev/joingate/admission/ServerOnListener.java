package dev.joingate.admission;

import dev.joingate.monitor.Loop;

/**
 * One server on one listener: its verdict, and what the next verdict needs to know of the past.
 *
 * @param failing as {@link Health#failing}
 * @param portNeed why its clients' port should be checked
 * @param drainIgnored it is drained on the server, and the listener cannot do without it
 */
record ServerOnListener(
    Verdict verdict,
    FlapDamper damper,
    CloseTimers timers,
    int failing,
    PortNeed portNeed,
    boolean drainIgnored) {
  static final ServerOnListener NEW =
      new ServerOnListener(
          new Verdict(State.OUT, Reason.PROBING, "", Loop.NEVER, Loop.NEVER, null),
          FlapDamper.NEW,
          CloseTimers.NEW,
          0,
          PortNeed.NONE,
          false);

  ServerOnListener with(FlapDamper next) {
    return new ServerOnListener(verdict, next, timers, failing, portNeed, drainIgnored);
  }

  /** What depends on a check of the clients' port. */
  enum PortNeed {
    NONE,
    OPEN_CONNECTIONS,
    LAST_RESORT
  }
}

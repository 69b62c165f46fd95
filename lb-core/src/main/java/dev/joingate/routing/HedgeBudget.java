package dev.joingate.routing;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Bounds second tries, so that an overloaded control plane does not get every client twice: a small
 * burst, then one for every ten connections. Safe for any thread.
 */
public final class HedgeBudget {
  private static final int COST = 10;
  private static final int FULL = 20 * COST;

  private final AtomicInteger credit = new AtomicInteger(FULL);

  public void connectionArrived() {
    if (credit.get() < FULL) {
      credit.incrementAndGet();
    }
  }

  public boolean trySpend() {
    return credit.getAndUpdate(left -> left >= COST ? left - COST : left) >= COST;
  }
}

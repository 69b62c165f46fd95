package dev.joingate.handover;

import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Waits for a socket that never blocks: closely at first, and more loosely as time passes. */
final class Patience {
  private static final long SHORTEST = Duration.ofNanos(20_000).toNanos();
  private static final long LONGEST = Duration.ofMillis(10).toNanos();

  private final Duration limit;
  private long since = System.nanoTime();

  Patience(Duration limit) {
    this.limit = limit;
  }

  void progressed() {
    since = System.nanoTime();
  }

  void pause() throws InterruptedIOException {
    long waited = System.nanoTime() - since;
    if (waited >= limit.toNanos()) {
      throw new SocketTimeoutException("it did not answer for " + limit.toSeconds() + " s");
    }
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("joingate is shutting down");
    }
    LockSupport.parkNanos(Math.max(SHORTEST, Math.min(LONGEST, waited / 16)));
  }
}

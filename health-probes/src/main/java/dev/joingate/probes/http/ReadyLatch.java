package dev.joingate.probes.http;

import dev.joingate.probes.Failure;
import dev.joingate.probes.SupervisorFact;
import java.time.Duration;

/**
 * What is known of one supervisor process's readyz, and when it may be asked again. Each request
 * costs the server a password hash, and each refusal a line in its journal.
 */
final class ReadyLatch {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(3);
  private static final Duration FIRST_REJECTED_PAUSE = Duration.ofSeconds(15);
  private static final Duration LONGEST_REJECTED_PAUSE = Duration.ofMinutes(2);
  private static final SupervisorFact UNASKED =
      new SupervisorFact(
          null,
          SupervisorFact.Latch.PENDING,
          "its readyz is not asked until the server's other checks pass");

  private SupervisorFact fact = UNASKED;
  private Duration pause = Duration.ZERO;
  private long askedNanos;

  SupervisorFact fact() {
    return fact;
  }

  boolean isDue(long nowNanos) {
    return !passed() && (pause.isZero() || nowNanos - askedNanos >= pause.toNanos());
  }

  void record(SupervisorFact answer, long nowNanos) {
    boolean rejected = isRejection(answer);
    Duration first = rejected ? FIRST_REJECTED_PAUSE : FIRST_PAUSE;
    Duration longest = rejected ? LONGEST_REJECTED_PAUSE : LONGEST_PAUSE;
    Duration doubled = pause.multipliedBy(2);
    pause =
        pause.isZero() || rejected != isRejection(fact)
            ? first
            : doubled.compareTo(longest) < 0 ? doubled : longest;
    fact = answer;
    askedNanos = nowNanos;
  }

  /** The process was seen to be away, so nothing that it said still holds. */
  void forget() {
    fact = UNASKED;
    pause = Duration.ZERO;
  }

  /** A pass may be another process's now. A pause stays, in case our request caused the loss. */
  void connectionLost() {
    if (passed()) {
      forget();
    }
  }

  void tokenChanged() {
    if (!passed()) {
      forget();
    }
  }

  private boolean passed() {
    return fact.latch() == SupervisorFact.Latch.PASSED;
  }

  private static boolean isRejection(SupervisorFact fact) {
    Failure failure = fact.failure();
    return failure != null && failure.kind() == Failure.Kind.CREDENTIALS_REJECTED;
  }
}

package dev.joingate.probes.net;

import dev.joingate.probes.Failure;

/** Carries a failure that is already in plain words through a future. */
public final class Unanswered extends RuntimeException {
  private final Failure failure;

  public Unanswered(Failure.Kind kind, String detail) {
    this(new Failure(kind, detail));
  }

  Unanswered(Failure failure) {
    super(failure.detail(), null, false, false);
    this.failure = failure;
  }

  Failure failure() {
    return failure;
  }
}

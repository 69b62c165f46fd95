package dev.joingate.control;

/** An operator's command that was not carried out, with the reason and what to do instead. */
public final class Declined extends RuntimeException {
  private final boolean wrongCall;

  private Declined(String message, boolean wrongCall) {
    super(message, null, false, false);
    this.wrongCall = wrongCall;
  }

  /** The command itself is mistaken. */
  public static Declined wrongCall(String message) {
    return new Declined(message, true);
  }

  /** The command is sound, but the cluster or the daemon is in no state for it. */
  public static Declined notNow(String message) {
    return new Declined(message, false);
  }

  public boolean isWrongCall() {
    return wrongCall;
  }
}

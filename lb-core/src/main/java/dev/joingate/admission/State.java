package dev.joingate.admission;

import java.util.Locale;

/** Whether a server gets new connections on a listener. */
public enum State {
  ADMITTED,
  /** Used only when no server is admitted. */
  LATE,
  OUT,
  DRAINING;

  public boolean usable() {
    return this == ADMITTED || this == LATE;
  }

  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }
}

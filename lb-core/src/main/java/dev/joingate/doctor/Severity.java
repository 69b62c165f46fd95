package dev.joingate.doctor;

import java.util.Locale;

/** How bad a finding is, the worst first. */
public enum Severity {
  /** Joins or requests fail now. */
  ERROR,
  WARNING;

  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }
}

package dev.joingate.config;

/** Where a setting was written: {@code FILE:LINE}, an option's name, or the defaults. */
public record Origin(String place) {
  public static final Origin DEFAULT = new Origin("the defaults");

  @Override
  public String toString() {
    return place;
  }
}

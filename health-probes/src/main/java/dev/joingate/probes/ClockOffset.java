package dev.joingate.probes;

/** How far a server's clock is ahead of this machine's: somewhere between the two bounds. */
public record ClockOffset(long leastMillis, long mostMillis) {
  public long middleMillis() {
    return (leastMillis + mostMillis) / 2;
  }
}

package dev.joingate.admin;

import org.jspecify.annotations.Nullable;

/**
 * A command to the daemon, sent as one line of JSON.
 *
 * @param timeoutMillis for a drain; null for the configured one
 * @param rate for a rebalance, connections a second
 */
public record Order(
    Verb verb, String server, @Nullable Long timeoutMillis, boolean force, double rate) {
  /** What is asked. */
  public enum Verb {
    DRAIN,
    DRAIN_PROGRESS,
    UNDRAIN,
    ADOPT,
    RELOAD,
    REBALANCE,
    REBALANCE_PROGRESS
  }

  public static Order of(Verb verb, String server) {
    return new Order(verb, server, null, false, 0);
  }
}

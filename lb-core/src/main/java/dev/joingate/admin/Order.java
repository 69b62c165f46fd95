package dev.joingate.admin;

import org.jspecify.annotations.Nullable;

/**
 * A command to the daemon, sent as one line of JSON.
 *
 * @param server empty for a sidecar's own
 * @param timeoutMillis for a drain; null for the configured one
 * @param rate for a rebalance, connections a second
 * @param daemon the only kind that may carry it out; null for either
 * @param forShutdown for a drain, that the machine is shutting down
 */
public record Order(
    Verb verb,
    String server,
    @Nullable Long timeoutMillis,
    boolean force,
    double rate,
    @Nullable DaemonKind daemon,
    boolean forShutdown) {
  public Order(
      Verb verb,
      String server,
      @Nullable Long timeoutMillis,
      boolean force,
      double rate,
      @Nullable DaemonKind daemon) {
    this(verb, server, timeoutMillis, force, rate, daemon, false);
  }

  public Order(Verb verb, String server, @Nullable Long timeoutMillis, boolean force, double rate) {
    this(verb, server, timeoutMillis, force, rate, null);
  }

  /** What is asked. */
  public enum Verb {
    DRAIN,
    DRAIN_PROGRESS,
    UNDRAIN,
    ADOPT,
    RELOAD,
    REBALANCE,
    REBALANCE_PROGRESS,
    UNDRAIN_PROGRESS,
    /** From a successor, which then connects to the hand-over's own socket. */
    HAND_OVER,
    UPGRADE
  }

  public static Order of(Verb verb, String server) {
    return new Order(verb, server, null, false, 0);
  }

  public Order onlyFor(@Nullable DaemonKind kind) {
    return new Order(verb, server, timeoutMillis, force, rate, kind, forShutdown);
  }
}

package dev.joingate.admin;

import static org.apiguardian.api.API.Status.INTERNAL;

import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * A command to the daemon, sent as one line of JSON.
 *
 * @param server empty for a sidecar's own
 * @param timeoutMillis for a drain; null for the configured one
 * @param rate for a rebalance, connections a second
 * @param daemon the only kind that may carry it out; null for either
 * @param forShutdown for a drain, that the machine is shutting down
 * @param pool for a drain or an undrain, the only pool that it is about
 */
public record Order(
    Verb verb,
    String server,
    @Nullable Long timeoutMillis,
    boolean force,
    double rate,
    @Nullable DaemonKind daemon,
    boolean forShutdown,
    @Nullable String pool) {
  public Order(
      Verb verb,
      String server,
      @Nullable Long timeoutMillis,
      boolean force,
      double rate,
      @Nullable DaemonKind daemon) {
    this(verb, server, timeoutMillis, force, rate, daemon, false, null);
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
    return new Order(verb, server, timeoutMillis, force, rate, kind, forShutdown, pool);
  }

  @API(status = INTERNAL)
  public Order inPool(@Nullable String name) {
    return new Order(verb, server, timeoutMillis, force, rate, daemon, forShutdown, name);
  }
}

package dev.joingate.admin;

import org.jspecify.annotations.Nullable;

/**
 * The daemon's reply to an {@link Order}, and what its command prints with {@code --json}.
 *
 * @param exit the command's exit status
 * @param server the id of the server concerned
 * @param remaining the connections that are still to end, for a drain or a rebalance
 */
public record Answer(
    int exit, String message, @Nullable String server, @Nullable Integer remaining) {
  public static Answer of(int exit, String message) {
    return new Answer(exit, message, null, null);
  }
}

package dev.joingate.pools;

import dev.joingate.control.Connections;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The pools' servers that an operator has drained. The loop's thread owns it. */
final class PoolDrains {
  /** As for the control plane: after the timeout, the connections are closed over this long. */
  private static final long SPREAD = Duration.ofSeconds(5).toNanos();

  /** By pool and server id, when the closing begins. */
  private final Map<String, Map<String, Long>> ends = new TreeMap<>();

  boolean has(String pool, String server) {
    return ends.getOrDefault(pool, Map.of()).containsKey(server);
  }

  void begin(String pool, String server, long endsAt) {
    ends.computeIfAbsent(pool, none -> new TreeMap<>()).put(server, endsAt);
  }

  void cancel(String pool, String server) {
    Map<String, Long> servers = ends.get(pool);
    if (servers != null && servers.remove(server) != null && servers.isEmpty()) {
      ends.remove(pool);
    }
  }

  /** How long each has left, in milliseconds. */
  Map<String, Map<String, Long>> left(long now) {
    Map<String, Map<String, Long>> all = new TreeMap<>();
    ends.forEach(
        (pool, servers) ->
            servers.forEach(
                (server, at) ->
                    all.computeIfAbsent(pool, none -> new TreeMap<>())
                        .put(server, Duration.ofNanos(at - now).toMillis())));
    return all;
  }

  void replaceWith(Map<String, Map<String, Long>> left, long now) {
    ends.clear();
    left.forEach(
        (pool, servers) ->
            servers.forEach(
                (server, millis) ->
                    begin(pool, server, now + Duration.ofMillis(millis).toNanos())));
  }

  /** For the state file. */
  Map<String, Set<String>> servers() {
    Map<String, Set<String>> all = new TreeMap<>();
    ends.forEach((pool, servers) -> all.put(pool, Set.copyOf(servers.keySet())));
    return all;
  }

  /** Closes this tick's share of the connections whose time is up. */
  void closeDue(Connections connections, long now, long tick) {
    ends.forEach(
        (pool, servers) ->
            servers.forEach(
                (server, at) -> {
                  int open = now < at ? 0 : connections.open(pool, server);
                  if (open > 0) {
                    long ticksLeft = Math.max(1, (at + SPREAD - now) / tick);
                    int count = (int) ((open + ticksLeft - 1) / ticksLeft);
                    connections.close(pool, server, count, PoolReason.DRAINED.id(), false);
                  }
                }));
  }
}

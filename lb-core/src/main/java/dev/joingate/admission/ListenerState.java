package dev.joingate.admission;

import dev.joingate.monitor.Loop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * All servers on one listener.
 *
 * @param servers by server id
 * @param emptySince since when no server has been admitted or late, or {@link Loop#NEVER}
 */
record ListenerState(
    Map<String, ServerOnListener> servers, long emptySince, LastResort.Status lastResort) {
  static final ListenerState NEW =
      new ListenerState(Map.of(), Loop.NEVER, LastResort.Status.UNUSED);

  ListenerState inheriting(Flapping seen, long now) {
    Map<String, ServerOnListener> next = new HashMap<>(servers);
    next.computeIfPresent(seen.server(), (id, one) -> one.with(one.damper().inheriting(seen, now)));
    return new ListenerState(next, emptySince, lastResort);
  }

  List<Flapping> flapping(String listener, long now) {
    List<Flapping> all = new ArrayList<>();
    servers.forEach(
        (id, one) -> {
          FlapDamper damper = one.damper();
          if (damper.falls() > 0) {
            long ago = Duration.ofNanos(now - damper.changedAt()).toMillis();
            boolean held = !damper.qualified() && damper.hold() > 0;
            all.add(new Flapping(listener, id, damper.falls(), ago, held));
          }
        });
    return all;
  }

  ServerOnListener of(String serverId) {
    return servers.getOrDefault(serverId, ServerOnListener.NEW);
  }
}

package dev.joingate.control;

import dev.joingate.discovery.Server;
import dev.joingate.routing.Pool;
import dev.joingate.routing.Route;
import dev.joingate.routing.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The servers that an operator has drained. The loop's thread owns it. */
final class Drains {
  private final Map<String, Long> ends = new HashMap<>();

  /** A drain from before a restart has had its time. */
  Drains(Set<String> saved, long now) {
    saved.forEach(id -> ends.put(id, now));
  }

  /** By server id, when the remaining connections start to be closed. */
  Map<String, Long> ends() {
    return Map.copyOf(ends);
  }

  void begin(Server server, long endsAt) {
    ends.put(server.id(), endsAt);
  }

  void cancel(Server server) {
    ends.remove(server.id());
  }

  /** An id goes when its server does, but also when its name resolves or it proves to be a twin. */
  void passOn(String goneId, List<Server> servers) {
    Long endsAt = ends.remove(goneId);
    if (endsAt != null) {
      servers.stream()
          .filter(server -> server.aliases().contains(goneId))
          .forEach(server -> ends.putIfAbsent(server.id(), endsAt));
    }
  }

  static void refuseIfLast(Server server, Table table) {
    for (Pool pool : table.pools().values()) {
      Route own = pool.route(server.id());
      if (own != null
          && pool.routes().stream()
              .noneMatch(other -> !other.equals(own) && (other.prompt() || !own.prompt()))) {
        throw Declined.notNow(
            "%s is the last admitted server on %s, so draining it is an outage. To do it anyway, add --force"
                .formatted(server.label(), pool.listener()));
      }
    }
  }
}

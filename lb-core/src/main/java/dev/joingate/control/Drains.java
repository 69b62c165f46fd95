package dev.joingate.control;

import dev.joingate.config.Settings;
import dev.joingate.discovery.Server;
import dev.joingate.routing.Pool;
import dev.joingate.routing.Route;
import dev.joingate.routing.Table;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The servers that an operator has drained on this daemon alone. The loop's thread owns it. */
final class Drains {
  private static final Logger LOG = LoggerFactory.getLogger(Drains.class);

  private final Map<String, Long> ends = new HashMap<>();

  /** The ids from before the restart that no server has had since. */
  private final Set<String> unclaimed;

  /** A drain from before a restart has had its time. */
  Drains(Set<String> saved, long now) {
    unclaimed = new HashSet<>(saved);
    saved.forEach(id -> ends.put(id, now));
  }

  /** By server id, when the remaining connections start to be closed. */
  Map<String, Long> ends() {
    return Map.copyOf(ends);
  }

  Map<String, Long> endsInMillis(long now) {
    Map<String, Long> left = new HashMap<>();
    ends.forEach((id, at) -> left.put(id, Duration.ofNanos(at - now).toMillis()));
    return left;
  }

  /** Puts another daemon's drains in place of these. */
  void inherit(Map<String, Long> endsInMillis, long now) {
    ends.clear();
    endsInMillis.forEach((id, left) -> ends.put(id, now + Duration.ofMillis(left).toNanos()));
    unclaimed.clear();
    unclaimed.addAll(ends.keySet());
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

  /**
   * Ends the saved drains of servers that went while joingate was stopped, once no look-up and no
   * discovery can still bring them.
   */
  void forgetAbsent(List<Server> servers, Snapshot last) {
    for (String id : List.copyOf(unclaimed)) {
      if (servers.stream().anyMatch(server -> server.id().equals(id))) {
        unclaimed.remove(id);
      } else if (servers.stream().anyMatch(server -> server.aliases().contains(id))) {
        unclaimed.remove(id);
        passOn(id, servers);
      } else if (isComplete(servers, last)) {
        unclaimed.remove(id);
        ends.remove(id);
        LOG.info("{} is no longer one of the servers, so its drain is forgotten", id);
      }
    }
  }

  /** Whether no look-up and no discovery can still bring another server. */
  static boolean isComplete(List<Server> servers, Snapshot last) {
    Settings settings = last.settings();
    boolean discovers = settings.discovery().enabled() && !settings.externalDatastore();
    return last.settled()
        && servers.stream().allMatch(server -> server.address() != null)
        && (!discovers || last.admission().history().home() != null);
  }

  static void refuseIfLast(Server server, Table table) {
    for (Pool pool : table.pools().values()) {
      Route own = pool.route(server.id());
      if (own != null
          && pool.routes().stream()
              .noneMatch(
                  other -> !other.equals(own) && (other.isPreferred() || !own.isPreferred()))) {
        throw Declined.notNow(
            "%s is the last admitted server on %s, so draining it is an outage. To do it anyway, add --force"
                .formatted(server.label(), pool.listener()));
      }
    }
  }
}

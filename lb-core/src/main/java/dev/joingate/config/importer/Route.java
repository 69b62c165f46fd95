package dev.joingate.config.importer;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.joingate.config.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A pool as it is reached on one port.
 *
 * @param listenPort {@link Endpoint#NO_PORT} where the servers' ports do not depend on it
 */
record Route(Pool pool, int listenPort) {
  static final int API = 6443;
  static final int REGISTRATION = 9345;

  int portOf(Pool.Member member) {
    return member.endpoint().serverPort(listenPort);
  }

  boolean reaches(int port) {
    return pool.members().stream().anyMatch(member -> portOf(member) == port);
  }

  /** The port that most servers use, and the lowest on a tie. */
  int serverPort() {
    Map<Integer, Long> counts =
        pool.members().stream().collect(groupingBy(this::portOf, TreeMap::new, counting()));
    return counts.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse(Endpoint.NO_PORT);
  }

  Set<String> targets() {
    return pool.members().stream()
        .map(member -> member.endpoint().host() + " " + portOf(member))
        .collect(toSet());
  }

  /**
   * The binds that lead here. A front end with rules may serve several pools; if it listens on the
   * servers' own port, its other ports are taken to be those of the other pools.
   */
  List<Pool.Bind> binds() {
    int serverPort = serverPort();
    List<Pool.Bind> found = new ArrayList<>();
    for (Pool.Front front : pool.fronts()) {
      boolean narrow =
          front.conditional() && front.binds().stream().anyMatch(bind -> bind.port() == serverPort);
      front.binds().stream()
          .filter(bind -> listenPort == Endpoint.NO_PORT || bind.port() == listenPort)
          .filter(bind -> !narrow || bind.port() == serverPort)
          .forEach(found::add);
    }
    return found;
  }

  String describe() {
    int port = serverPort();
    return "%s (line %d, %s)"
        .formatted(
            Spelling.quoted(pool.name()),
            pool.line(),
            port == Endpoint.NO_PORT ? "no readable port" : "servers on port " + port);
  }
}

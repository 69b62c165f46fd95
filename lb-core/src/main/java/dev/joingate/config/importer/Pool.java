package dev.joingate.config.importer;

import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/**
 * A group of servers and the front ends that lead to it.
 *
 * @param review what the pool's settings amount to, asked only of a pool that is imported
 */
record Pool(
    String name,
    int line,
    boolean enabled,
    List<Member> members,
    List<Front> fronts,
    Supplier<List<Note>> review) {
  private static final int MAX_PORTS = 8;

  /** A server's line. nginx gives no names. */
  record Member(int line, String name, Endpoint endpoint) {}

  /** A place to listen. */
  record Bind(int line, String host, int port) {}

  /** A front end, which is conditional if a rule decides what reaches the pool. */
  record Front(List<Bind> binds, boolean conditional) {}

  /** One route, or one for each port where the servers take the port that the client used. */
  List<Route> routes() {
    if (members.stream().noneMatch(member -> member.endpoint().isRelative())) {
      return List.of(new Route(this, Endpoint.NO_PORT));
    }
    List<Route> routes =
        fronts.stream()
            .flatMap(front -> front.binds().stream())
            .map(Bind::port)
            .distinct()
            .sorted(Comparator.comparing(port -> port != Route.API && port != Route.REGISTRATION))
            .limit(MAX_PORTS)
            .map(port -> new Route(this, port))
            .toList();
    return routes.isEmpty() ? List.of(new Route(this, Endpoint.NO_PORT)) : routes;
  }
}

package dev.joingate.config.importer;

import dev.joingate.config.Addresses;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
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
  record Member(int line, String name, Endpoint endpoint) {
    boolean isNamed() {
      return Addresses.literal(endpoint.host()).isEmpty();
    }
  }

  /** A place to listen. */
  record Bind(int line, String host, int port) {
    boolean isWildcard() {
      return List.of("", "*", "0.0.0.0", "::").contains(host);
    }

    /** Empty if only DNS could say. */
    Optional<InetAddress> address() {
      String literal =
          switch (host) {
            case "", "*" -> "0.0.0.0";
            case "localhost" -> "127.0.0.1";
            default -> host;
          };
      return Addresses.literal(literal).filter(address -> !address.isMulticastAddress());
    }
  }

  /**
   * A front end, with those of its binds that may lead to the pool.
   *
   * @param draft reads the way through one of the binds as a plain pool
   */
  record Front(String name, List<Bind> binds, Function<Bind, PoolDraft> draft) {}

  /** Cheaper than comparing whole pools. */
  boolean isSame(Pool other) {
    return line == other.line() && name.equals(other.name());
  }

  /** Every name that the file gives to it, its front ends and its servers, in lower case. */
  String names() {
    StringBuilder names = new StringBuilder(name);
    fronts.forEach(front -> names.append(' ').append(front.name()));
    members.forEach(
        member ->
            names.append(' ').append(member.name()).append(' ').append(member.endpoint().host()));
    return names.toString().toLowerCase(Locale.ROOT);
  }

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
            .sorted(Comparator.comparing(port -> !Route.isUsual(port)))
            .limit(MAX_PORTS)
            .map(port -> new Route(this, port))
            .toList();
    return routes.isEmpty() ? List.of(new Route(this, Endpoint.NO_PORT)) : routes;
  }
}

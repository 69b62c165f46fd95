package dev.joingate.config;

import dev.joingate.distribution.DistributionProfile;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/** Reads the listeners, and keeps any two sockets off one port. */
final class ListenerSettings {
  private static final Set<String> KEYS = Set.of("bind", "server-port", "balance");
  private static final String OWN_PORT = "Give each its own port.";

  private final Map<String, Origin> origins;
  private final boolean bound;
  private final Map<Node, InetSocketAddress> taken = new LinkedHashMap<>();

  /** With {@code bound} false, as on a sidecar, the listeners take no port. */
  ListenerSettings(Map<String, Origin> origins, boolean bound) {
    this.bound = bound;
    this.origins = origins;
  }

  List<Listener> read(Node block, Distribution distribution) {
    Map<String, Node> given = block.named();
    Node registration = given.get(Listener.REGISTRATION);
    boolean registers = distribution.profile().hasRegistrationPort();
    if (registration != null && !registers) {
      throw registration.problem(
          "is for "
              + Distributions.where(DistributionProfile::hasRegistrationPort).titles("and")
              + " only, and the distribution is "
              + distribution.id(),
          "Remove it: these servers join through the api listener.");
    }
    List<String> builtIn =
        registers ? List.of(Listener.API, Listener.REGISTRATION) : List.of(Listener.API);
    List<Listener> listeners = new ArrayList<>();
    for (String name : builtIn) {
      listeners.add(
          listener(
              name,
              given.getOrDefault(name, block.get(name)),
              port -> Listener.Purpose.named(name)));
    }
    given.forEach(
        (name, node) -> {
          if (!builtIn.contains(name)) {
            checkFurther(name, node, builtIn);
            listeners.add(listener(name, node, port -> purposeOf(port, listeners)));
          }
        });
    return listeners;
  }

  /** Reads a place to listen that nothing read before it has taken. */
  InetSocketAddress claim(Node node) {
    InetSocketAddress bind = Hosts.bind(node);
    taken.forEach(
        (other, theirs) -> {
          if (Addresses.overlap(bind, theirs)) {
            Node blamed = node.isGiven() ? node : other;
            Node rival = node.isGiven() ? other : node;
            throw blamed.invalid(
                "uses the same port as " + rival.path() + " (" + rival.origin() + ")",
                rival.isGiven() || !node.isGiven() ? OWN_PORT : fixBesideDefault(node, rival));
          }
        });
    taken.put(node, bind);
    origins.put(node.path(), node.origin());
    return bind;
  }

  /** People add a listener under a name of their own where they mean to set a built-in one. */
  private static String fixBesideDefault(Node bind, Node builtIn) {
    String block = blockOf(bind);
    boolean further =
        block.startsWith("listeners.")
            && !List.of("listeners." + Listener.API, "listeners." + Listener.REGISTRATION)
                .contains(block);
    return further
        ? "If it is meant to replace that listener, rename %s to %s. If not, give it its own port."
            .formatted(block, blockOf(builtIn))
        : OWN_PORT;
  }

  private static String blockOf(Node bind) {
    return bind.path().substring(0, Math.max(0, bind.path().lastIndexOf('.')));
  }

  private Listener listener(String name, Node node, IntFunction<Listener.Purpose> purposes) {
    node.allowing(KEYS, Set.of());
    Node serverPort = node.get("server-port");
    origins.put(serverPort.path(), serverPort.origin());
    Node bind = node.get("bind");
    InetSocketAddress address = bound ? claim(bind) : Hosts.bind(bind);
    int port = Values.port(serverPort);
    Listener.Purpose purpose = purposes.apply(port);
    return new Listener(name, address, port, purpose, balance(node.get("balance"), purpose));
  }

  /** A second way to the API's or the registration port is as strict as the first. */
  private static Listener.Purpose purposeOf(int serverPort, List<Listener> earlier) {
    return earlier.stream()
        .filter(listener -> listener.serverPort() == serverPort)
        .map(Listener::purpose)
        .findFirst()
        .orElse(Listener.Purpose.OTHER);
  }

  private static Listener.Balance balance(Node node, Listener.Purpose purpose) {
    if (node.isGiven()) {
      return Values.choice(node, Listener.Balance.values(), Listener.Balance::id);
    }
    return purpose == Listener.Purpose.OTHER
        ? Listener.Balance.ROUND_ROBIN
        : Listener.Balance.FEWEST_CONNECTIONS;
  }

  private static void checkFurther(String name, Node node, List<String> builtIn) {
    if (KEYS.contains(name)) {
      throw node.problem("is not a listener", "Did you mean listeners.api." + name + "?");
    }
    if (!name.matches("[a-z0-9][a-z0-9_-]{0,30}")
        || name.equals(ServerEntry.ETCD_PORT)
        || name.equals(ServerEntry.SIDECAR_PORT)) {
      throw node.problem(
          "cannot be a listener's name",
          "Use up to 31 letters, digits and hyphens, other than etcd and sidecar.");
    }
    node.allowing(KEYS, Set.of());
    for (String key : List.of("bind", "server-port")) {
      if (!node.get(key).isGiven()) {
        String guess =
            Words.nearest(name, builtIn)
                .map(near -> "Did you mean listeners." + near + "? ")
                .orElse("");
        throw node.problem(
            "has no " + key,
            guess
                + "A further listener needs both: { bind = \"0.0.0.0:8132\", server-port = 8132"
                + " }.");
      }
    }
  }
}

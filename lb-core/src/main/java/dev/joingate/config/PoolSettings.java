package dev.joingate.config;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Reads the pools. Their keys' defaults are here, since {@code reference.conf} names no pool. */
final class PoolSettings {
  private static final int MOST_POOLS = 64;
  private static final int MOST_SERVERS = 256;
  private static final String EXAMPLE =
      "{ bind = \"0.0.0.0:443\", server-port = 30443, servers = [\"192.0.2.31\"] }";
  private static final ConfigObject DEFAULTS =
      ConfigFactory.parseString(
              """
              bind = null, server-port = null, servers = null
              check { port = null, path = null, interval = 2s, timeout = 2s }
              send-proxy = none, balance = fewest-connections, idle-timeout = 10m
              limits { connections = 10000, per-source = 0 }
              """)
          .root();

  private final ListenerSettings sockets;
  private final List<Listener> listeners;
  private final List<ServerEntry> controlPlane;

  PoolSettings(ListenerSettings sockets, List<Listener> listeners, List<ServerEntry> controlPlane) {
    this.sockets = sockets;
    this.listeners = listeners;
    this.controlPlane = controlPlane;
  }

  static ConfigObject defaults() {
    return DEFAULTS;
  }

  List<TcpPool> read(Node block) {
    Map<String, Node> named = block.named();
    if (named.size() > MOST_POOLS) {
      throw block.problem("has more than " + MOST_POOLS + " entries", "List fewer.");
    }
    List<TcpPool> pools = new ArrayList<>();
    named.forEach((name, node) -> pools.add(pool(name, node.withDefaults(DEFAULTS))));
    return pools;
  }

  private TcpPool pool(String name, Node node) {
    checkName(name, node);
    node.checked();
    for (String key : List.of("bind", "server-port", "servers")) {
      if (!node.get(key).isGiven()) {
        throw node.problem("has no " + key, "A pool needs all three of " + EXAMPLE + ".");
      }
    }
    int port = Values.port(node.get("server-port"));
    Node limits = node.get("limits").checked();
    return new TcpPool(
        name,
        sockets.claim(node.get("bind")),
        port,
        servers(node.get("servers"), port),
        check(node.get("check").checked()),
        Values.choice(node.get("send-proxy"), TcpPool.SendProxy.values(), TcpPool.SendProxy::id),
        Values.choice(node.get("balance"), Listener.Balance.values(), Listener.Balance::id),
        Values.integer(limits.get("connections"), 1, 1_000_000),
        Values.integer(limits.get("per-source"), 0, 1_000_000),
        Values.duration(node.get("idle-timeout"), "5s", "30d"));
  }

  private void checkName(String name, Node node) {
    if (DEFAULTS.containsKey(name)) {
      throw node.problem("is not a pool", "Give the pool a name: pools.https " + EXAMPLE + ".");
    }
    if (!name.matches("[a-z0-9][a-z0-9_-]{0,30}")) {
      throw node.problem("cannot be a pool's name", "Use up to 31 letters, digits and hyphens.");
    }
    if (listeners.stream().anyMatch(listener -> listener.name().equals(name))) {
      throw node.problem("has the name of a listener", "Give the pool another name.");
    }
  }

  private List<TcpPool.Member> servers(Node list, int usualPort) {
    List<Node> items = list.list();
    if (items.isEmpty() || items.size() > MOST_SERVERS) {
      throw list.problem(
          "has %d entries".formatted(items.size()),
          "List 1 to " + MOST_SERVERS + " addresses or names; a name may have many addresses.");
    }
    Set<TcpPool.Member> members = new LinkedHashSet<>();
    for (Node item : items) {
      Hosts.HostPort given = Hosts.server(item);
      TcpPool.Member member =
          new TcpPool.Member(given.host(), Objects.requireNonNullElse(given.port(), usualPort));
      refuseIfControlPlane(item, member);
      members.add(member);
    }
    return List.copyOf(members);
  }

  /** A pool would send a joining server to itself, or to one that is not ready. */
  private void refuseIfControlPlane(Node item, TcpPool.Member member) {
    for (ServerEntry server : controlPlane) {
      for (Listener listener : listeners) {
        if (listener.purpose() != Listener.Purpose.OTHER
            && server.host().equals(member.host())
            && server.ports().getOrDefault(listener.name(), listener.serverPort())
                == member.port()) {
          throw item.invalid(
              "on port %d is the control plane's %s, and a pool has none of its checks"
                  .formatted(member.port(), listener.name()),
              "For another way in, add a listener: listeners.NAME { bind = \"ADDRESS:PORT\","
                  + " server-port = "
                  + member.port()
                  + " }.");
        }
      }
    }
  }

  private static TcpPool.Check check(Node block) {
    Node port = block.get("port");
    Node path = block.get("path");
    if (path.isGiven() && !path.text().matches("/[!-~]{0,1000}")) {
      throw path.invalid(
          "is not the path of a URL",
          "Start it with a slash and use no spaces, as in \"/healthz\". The port is check.port.");
    }
    return new TcpPool.Check(
        port.isGiven() ? Values.port(port) : null,
        path.isGiven() ? path.text() : null,
        Values.duration(block.get("interval"), "100ms", "5m"),
        Values.duration(block.get("timeout"), "100ms", "1m"));
  }
}

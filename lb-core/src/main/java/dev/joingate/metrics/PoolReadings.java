package dev.joingate.metrics;

import dev.joingate.pools.PoolView;
import dev.joingate.pools.Pools;
import dev.joingate.proxy.Proxy;
import dev.joingate.proxy.Refusal;
import dev.joingate.proxy.Traffic;
import java.util.stream.Stream;

/**
 * The pools' series. They have names of their own, so no control-plane query or alert sees them.
 */
final class PoolReadings {
  private PoolReadings() {}

  static void read(Readings out, Pools pools) {
    for (PoolView view : pools.views()) {
      Proxy relay = pools.startRelay();
      Traffic traffic = relay.traffic(view.name());
      String[] pool = {"pool", view.name()};
      long usable = view.servers().stream().filter(one -> one.state().usable()).count();
      out.gauge("pool.usable.servers", "Servers that are admitted or late", usable, pool);
      out.gauge("pool.clients", "Client connections open now", traffic.poolClients(), pool);
      out.gauge("pool.clients.limit", "The pool's limit", view.settings().maxConnections(), pool);
      out.gauge(
          "pool.buffered.bytes", "Bytes held for slow readers, in all pools", relay.buffered());
      for (Refusal cause : Refusal.values()) {
        out.counter(
            "pool.refusals",
            "Clients closed without being served",
            traffic.refusals(cause),
            with(pool, "cause", cause.id()));
      }
      view.servers().forEach(one -> server(out, traffic, one, pool));
    }
  }

  private static void server(Readings out, Traffic traffic, PoolView.Standing one, String[] pool) {
    String id = one.server().id();
    String[] server = with(pool, "server", id);
    Traffic.Tally tally = traffic.tally(id);
    out.flag(
        "pool.server.state",
        "The server's state in the pool, and the reason",
        true,
        with(server, "state", one.state().id(), "reason", one.reason().id()));
    out.gauge("pool.open.connections", "Connections to the server now", traffic.open(id), server);
    out.counter(
        "pool.connections", "Connections that the server has taken", tally.served(), server);
    String bytes = "Bytes relayed";
    out.counter(
        "pool.relayed.bytes", bytes, tally.bytesToServer(), with(server, "direction", "to-server"));
    out.counter(
        "pool.relayed.bytes", bytes, tally.bytesToClient(), with(server, "direction", "to-client"));
  }

  private static String[] with(String[] tags, String... more) {
    return Stream.concat(Stream.of(tags), Stream.of(more)).toArray(String[]::new);
  }
}

package dev.joingate.daemon;

import dev.joingate.config.Listener;
import dev.joingate.config.TcpPool;
import dev.joingate.pools.Pools;
import dev.joingate.proxy.Proxy;
import dev.joingate.systemd.Activation;
import dev.joingate.systemd.Manager;
import dev.joingate.systemd.Reporter;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.stream.Stream;

/** The parts of one daemon that a hand-over takes from, or gives to. */
record Services(
    ClusterRuntime cluster,
    Proxy proxy,
    Pools pools,
    Activation activation,
    Endpoints endpoints,
    DaemonHealth health,
    Manager systemd,
    Optional<Reporter> reporter,
    ExecutorService background) {

  /** The control plane's, and then the pools' if they have one. */
  List<Proxy> relays() {
    return Stream.concat(Stream.of(proxy), pools.relay().stream()).toList();
  }

  /** Every address that the settings in force ask for, by the setting. */
  Map<String, InetSocketAddress> binds() {
    Map<String, InetSocketAddress> binds = new LinkedHashMap<>();
    for (Listener listener : cluster.settings().bound()) {
      binds.put("listeners." + listener.name() + ".bind", listener.bind());
    }
    for (TcpPool pool : cluster.settings().host().pools()) {
      binds.put("pools." + pool.name() + ".bind", pool.bind());
    }
    binds.putAll(Endpoints.binds(cluster.settings()));
    return binds;
  }
}

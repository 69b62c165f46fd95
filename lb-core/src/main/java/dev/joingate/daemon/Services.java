package dev.joingate.daemon;

import dev.joingate.config.Listener;
import dev.joingate.proxy.Proxy;
import dev.joingate.systemd.Activation;
import dev.joingate.systemd.Manager;
import dev.joingate.systemd.Reporter;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;

/** The parts of one daemon that a hand-over takes from, or gives to. */
record Services(
    ClusterRuntime cluster,
    Proxy proxy,
    Activation activation,
    Endpoints endpoints,
    DaemonHealth health,
    Manager systemd,
    Optional<Reporter> reporter,
    ExecutorService background) {

  /** Every address that the settings in force ask for, by the setting. */
  Map<String, InetSocketAddress> binds() {
    Map<String, InetSocketAddress> binds = new LinkedHashMap<>();
    for (Listener listener : cluster.settings().bound()) {
      binds.put("listeners." + listener.name() + ".bind", listener.bind());
    }
    binds.putAll(Endpoints.binds(cluster.settings()));
    return binds;
  }
}

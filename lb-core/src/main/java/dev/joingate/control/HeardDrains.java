package dev.joingate.control;

import dev.joingate.admission.ServerDrain;
import dev.joingate.config.Settings;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Observations;
import dev.joingate.probes.SidecarReport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The drains that a balancer has heard of from its sidecars. Each stands until that sidecar says
 * otherwise, since a server is mostly drained in order to stop it. The loop's thread owns it.
 */
final class HeardDrains {
  private final Map<String, ServerDrain> byServer = new HashMap<>();

  /** A drain from before a restart has had its time. */
  HeardDrains(Map<String, SidecarReport.Drain> saved, long now) {
    saved.forEach((server, order) -> byServer.put(server, new ServerDrain(order, now)));
  }

  /** By server id. */
  Map<String, ServerDrain> all() {
    return Map.copyOf(byServer);
  }

  /**
   * Takes over another daemon's deadlines. A sidecar's next report corrects what is out of date.
   */
  void inherit(Map<String, LiveState.Drain> drains, long now) {
    byServer.clear();
    drains.forEach((server, drain) -> byServer.put(server, drain.from(now)));
  }

  void update(List<Server> servers, Map<String, Observations> seen, Snapshot last, long now) {
    if (last.settings().mode() != Settings.Mode.VIA_SIDECARS) {
      byServer.clear();
      return;
    }
    for (Server server : servers) {
      SidecarReport report = seen.getOrDefault(server.id(), Observations.NONE).sidecarReport();
      ServerDrain known = byServer.get(server.id());
      SidecarReport.Drain order =
          report != null ? report.drain() : known == null ? null : known.order();
      if (order == null) {
        byServer.remove(server.id());
      } else if (known == null || !known.order().equals(order) || last.isInUse(server)) {
        // The timeout runs only from when the drain is followed.
        byServer.put(server.id(), ServerDrain.from(now, order));
      }
    }
    if (!byServer.isEmpty() && Drains.isComplete(servers, last)) {
      byServer.keySet().retainAll(servers.stream().map(Server::id).toList());
    }
  }

  /** An operator may end a drain here only while its sidecar cannot be asked. */
  void forgetIfSilent(Server server, Snapshot last) {
    if (last.observations(server).sidecarReport() == null) {
      byServer.remove(server.id());
    }
  }
}

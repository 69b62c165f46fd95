package dev.joingate.admin;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.admission.State;
import dev.joingate.config.Addresses;
import dev.joingate.pools.PoolReason;
import dev.joingate.pools.PoolView;
import dev.joingate.pools.Pools;
import dev.joingate.proxy.Refusal;
import dev.joingate.proxy.Traffic;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apiguardian.api.API;

/** Puts the pools into the status. */
@API(status = INTERNAL)
public final class PoolReport {
  private PoolReport() {}

  /** Each pool by its name. */
  public static Map<String, Status.PoolStatus> of(Pools pools, String now) {
    Map<String, Status.PoolStatus> all = new LinkedHashMap<>();
    for (PoolView view : pools.views()) {
      all.put(view.name(), of(view, pools.startRelay().traffic(view.name()), now));
    }
    return all;
  }

  /** One for each pool that has nobody to send its clients to. */
  public static List<String> warnings(Pools pools) {
    return pools.views().stream()
        .filter(view -> view.isSettled() && !view.isServing())
        .map(view -> "pool " + view.name() + " has no server, so its clients are refused")
        .toList();
  }

  private static Status.PoolStatus of(PoolView view, Traffic traffic, String now) {
    Map<String, Integer> open = traffic.openByServer();
    List<Status.PoolServerStatus> servers = new ArrayList<>();
    for (PoolView.Standing one : view.servers()) {
      String id = one.server().id();
      servers.add(
          new Status.PoolServerStatus(
              id,
              one.server().host(),
              one.state().id(),
              one.reason().id(),
              one.detail(),
              one.since().truncatedTo(ChronoUnit.MILLIS).toString(),
              Objects.requireNonNullElse(open.remove(id), 0)));
    }
    open.forEach(
        (id, count) ->
            servers.add(
                new Status.PoolServerStatus(
                    id,
                    id,
                    State.DRAINING.id(),
                    PoolReason.REMOVED.id(),
                    "no longer listed; its open connections are kept",
                    now,
                    count)));
    Map<String, Long> refused = new LinkedHashMap<>();
    for (Refusal cause : Refusal.values()) {
      refused.put(cause.id(), traffic.refusals(cause));
    }
    return new Status.PoolStatus(
        Addresses.text(view.settings().bind()),
        view.isServing(),
        (int) view.servers().stream().filter(one -> one.state() == State.ADMITTED).count(),
        traffic.poolClients(),
        view.settings().maxConnections(),
        refused,
        servers);
  }
}

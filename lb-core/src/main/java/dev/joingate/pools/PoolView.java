package dev.joingate.pools;

import static java.util.Objects.requireNonNull;
import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.admission.State;
import dev.joingate.config.Listener;
import dev.joingate.config.TcpPool;
import dev.joingate.monitor.Loop;
import dev.joingate.routing.Pool;
import dev.joingate.routing.Route;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** One pool at one moment. Immutable. */
@API(status = INTERNAL)
public record PoolView(TcpPool settings, List<Standing> servers) {
  public PoolView {
    servers = List.copyOf(servers);
  }

  /** One server's state, and why. */
  public record Standing(
      PoolServer server, State state, PoolReason reason, String detail, Instant since) {

    /** {@code before} is its last standing, if it has had one. */
    static Standing of(
        PoolServer server, Health health, boolean drained, @Nullable Standing before, Instant now) {
      PoolReason obstacle = server.obstacle();
      String failure = health.failure();
      State state = drained ? State.DRAINING : health.state();
      PoolReason reason =
          obstacle != null
              ? obstacle
              : failure != null
                  ? PoolReason.CHECK_FAILED
                  : health.equals(Health.UNCHECKED)
                      ? PoolReason.PROBING
                      : drained ? PoolReason.DRAINED : PoolReason.READY;
      String detail =
          switch (reason) {
            case CHECK_FAILED -> requireNonNull(failure);
            case PROBING -> "waiting for its first check";
            case UNRESOLVED -> "the name has no address";
            case THIS_BALANCER ->
                "that port on this machine is a pool's own; list the real servers";
            case DRAINED -> "drained on this balancer; its check passes";
            case READY, REMOVED -> "its check passes";
          };
      Instant since = before != null && before.state == state ? before.since : now;
      return new Standing(server, state, reason, detail, since);
    }
  }

  public String name() {
    return settings.name();
  }

  /** Whether a client would be given a server. */
  public boolean isServing() {
    return servers.stream().anyMatch(one -> one.state().usable());
  }

  /** Whether every server has been looked up and checked once. */
  public boolean isSettled() {
    return servers.stream().noneMatch(one -> one.reason() == PoolReason.PROBING);
  }

  /** Clients wait while a first check may yet bring them a server. */
  Pool routes() {
    List<Route> routes = new ArrayList<>();
    for (Standing one : servers) {
      if (one.state().usable()) {
        Route.Tier tier = one.state() == State.ADMITTED ? Route.Tier.PREFERRED : Route.Tier.SLOW;
        InetSocketAddress target = requireNonNull(one.server().target());
        routes.add(new Route(one.server().id(), target, tier, Loop.NEVER, Loop.NEVER, 0));
      }
    }
    return new Pool(
        name(),
        routes,
        Loop.NEVER,
        isSettled() ? Loop.NEVER : Long.MAX_VALUE,
        Listener.Purpose.OTHER,
        settings.balance(),
        Pool.ColdStart.NONE);
  }
}

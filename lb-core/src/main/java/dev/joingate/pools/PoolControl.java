package dev.joingate.pools;

import dev.joingate.admission.State;
import dev.joingate.config.Addresses;
import dev.joingate.config.TcpPool;
import dev.joingate.control.Connections;
import dev.joingate.discovery.Resolver;
import dev.joingate.discovery.Surroundings;
import dev.joingate.monitor.Loop;
import dev.joingate.proxy.Gate;
import dev.joingate.routing.Pool;
import dev.joingate.routing.Table;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;

/**
 * Turns the pools' checks, names and drains into the table that their relay routes by. The loop's
 * thread owns all state; {@link #views} and the {@link Gate}'s methods are for any.
 */
final class PoolControl implements Gate {
  private static final Logger LOG = LoggerFactory.getLogger(PoolControl.class);
  private static final long TICK = Duration.ofMillis(250).toNanos();
  private static final long RETRY_NAMES = Duration.ofSeconds(1).toNanos();

  final PoolDrains drains = new PoolDrains();

  private final Loop loop;
  private final InstantSource wall;
  private final Resolver resolver;
  private final Checker.Check check;
  private final Set<Place> toCheck = ConcurrentHashMap.newKeySet();
  private Connections connections = Connections.NONE;
  private Runnable onDrainForgotten = () -> {};
  private List<TcpPool> pools = List.of();
  private Duration dnsInterval = Duration.ZERO;
  private Map<Place, Checker> checkers = new HashMap<>();
  private long resolveAt;
  private boolean publishDue;
  private volatile List<PoolView> views = List.of();
  private volatile Table table = Table.EMPTY;

  /** A server in a pool. */
  record Place(String pool, String server) {}

  PoolControl(Loop loop, InstantSource wall, Resolver resolver, Checker.Check check) {
    this.loop = loop;
    this.wall = wall;
    this.resolver = resolver;
    this.check = check;
  }

  /** The relay needs this object first, so it is given afterwards. */
  void start(Connections relay, Runnable whenDrainIsForgotten) {
    connections = relay;
    onDrainForgotten = whenDrainIsForgotten;
    tick();
  }

  void configure(List<TcpPool> next, Duration nextDnsInterval) {
    pools = next;
    dnsInterval = nextDnsInterval;
    resolve();
    publish();
  }

  List<PoolView> views() {
    return views;
  }

  @Override
  public Table table() {
    return table;
  }

  @Override
  public long now() {
    return loop.now();
  }

  /** No client of a pool waits for one server. */
  @Override
  public void probe(String serverId) {}

  @Override
  public void dialFailed(String pool, String serverId, DialFailure cause) {
    Place place = new Place(pool, serverId);
    if (toCheck.add(place)) {
      loop.soon(
          () -> {
            toCheck.remove(place);
            Optional.ofNullable(checkers.get(place)).ifPresent(Checker::checkSoon);
          });
    }
  }

  /** Works out every pool afresh. */
  void publish() {
    publishDue = false;
    Surroundings around = resolver.surroundings();
    List<InetSocketAddress> binds = pools.stream().map(TcpPool::bind).toList();
    Map<Place, PoolView.Standing> before = new HashMap<>();
    for (PoolView view : views) {
      view.servers().forEach(one -> before.put(new Place(view.name(), one.server().id()), one));
    }
    Map<Place, Checker> kept = new HashMap<>();
    List<PoolView> next = new ArrayList<>();
    Map<String, Pool> routes = new HashMap<>();
    for (TcpPool pool : pools) {
      List<PoolView.Standing> standings = new ArrayList<>();
      for (PoolServer server : PoolServer.of(pool, around, binds)) {
        Place place = new Place(pool.name(), server.id());
        PoolView.Standing last = before.get(place);
        Health health = healthOf(pool, server, last, kept);
        PoolView.Standing standing =
            PoolView.Standing.of(
                server, health, drains.has(pool.name(), server.id()), last, wall.instant());
        log(pool, last, standing);
        standings.add(standing);
      }
      PoolView view = new PoolView(pool, standings);
      next.add(view);
      routes.put(pool.name(), view.routes());
    }
    checkers.values().forEach(Checker::close);
    checkers = kept;
    views = List.copyOf(next);
    table = new Table(routes, Table.EMPTY.owners());
    connections.serversAre(kept.keySet().stream().map(Place::server).collect(Collectors.toSet()));
  }

  private Health healthOf(
      TcpPool pool, PoolServer server, PoolView.@Nullable Standing last, Map<Place, Checker> kept) {
    InetSocketAddress target = server.target();
    if (target == null) {
      return Health.UNCHECKED;
    }
    Place place = new Place(pool.name(), server.id());
    Checker checker =
        last != null && target.equals(last.server().target()) ? checkers.remove(place) : null;
    if (checker == null) {
      checker = new Checker(loop, check, pool, target, this::publishSoon);
    }
    checker.follow(pool);
    kept.put(place, checker);
    return checker.health();
  }

  private void publishSoon() {
    if (!publishDue) {
      publishDue = true;
      loop.soon(this::publish);
    }
  }

  private void tick() {
    loop.after(TICK, this::tick);
    if (loop.now() >= resolveAt) {
      resolve();
      forgetAbsentDrains();
    }
    drains.closeDue(connections, loop.now(), TICK);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed look-up is an empty record.
  private void resolve() {
    Set<String> names =
        pools.stream()
            .flatMap(pool -> pool.servers().stream())
            .map(TcpPool.Member::host)
            .filter(host -> Addresses.literal(host).isEmpty())
            .collect(Collectors.toSet());
    Surroundings known = resolver.surroundings();
    boolean lacking = names.stream().anyMatch(name -> known.addressesOf(name).isEmpty());
    resolveAt =
        loop.now() + Math.min(dnsInterval.toNanos(), lacking ? RETRY_NAMES : Long.MAX_VALUE);
    resolver.refresh(names).forEach(lookup -> lookup.thenRunAsync(this::publishSoon, loop::soon));
  }

  /** A drain ends with its server's last connection, once no look-up can bring the server back. */
  private void forgetAbsentDrains() {
    drains
        .servers()
        .forEach(
            (pool, servers) -> {
              List<PoolServer> listed =
                  views.stream()
                      .filter(view -> view.name().equals(pool))
                      .flatMap(view -> view.servers().stream())
                      .map(PoolView.Standing::server)
                      .toList();
              for (String id : servers) {
                if (connections.open(pool, id) == 0
                    && listed.stream()
                        .noneMatch(one -> one.id().equals(id) || one.target() == null)) {
                  drains.cancel(pool, id);
                  onDrainForgotten.run();
                }
              }
            });
  }

  private static void log(TcpPool pool, PoolView.@Nullable Standing last, PoolView.Standing next) {
    State from = last == null ? State.OUT : last.state();
    if (from == next.state()
        && (next.reason() == PoolReason.PROBING
            || (last != null && last.reason() == next.reason()))) {
      return;
    }
    MDC.setContextMap(
        Map.of(
            "server", next.server().id(),
            "pool", pool.name(),
            "from", from.id(),
            "to", next.state().id(),
            "reason", next.reason().id()));
    LOG.atLevel(next.state() == State.OUT ? Level.WARN : Level.INFO)
        .log(
            "{} pool {}: {}: {} ({})",
            next.server().id(),
            pool.name(),
            from == next.state() ? "still " + from.id() : from.id() + " -> " + next.state().id(),
            next.reason().id(),
            next.detail());
    MDC.clear();
  }
}

package dev.joingate.config.importer;

import dev.joingate.config.Addresses;
import dev.joingate.config.Spelling;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Converts the pools that are not the control plane's, each of their binds to a pool of its own.
 */
final class PlainPools {
  private static final int MAX_POOLS = 64;
  private static final int MAX_SERVERS = 256;
  private static final int MAX_BINDS = 256;

  /** A pool of the result. */
  record Entry(
      int line,
      String name,
      InetSocketAddress bind,
      int serverPort,
      List<Server> servers,
      PoolDraft settings) {}

  record Server(String host, int port) {}

  /**
   * @param left what stays with the old balancer, as a message names it
   */
  record Outcome(List<Entry> entries, List<String> left) {}

  /** One bind that leads to a pool. */
  private record Way(Route route, Pool.Bind bind, PoolDraft draft) {
    Pool pool() {
      return route.pool();
    }

    String title() {
      return "pool " + Spelling.quoted(pool().name());
    }
  }

  private final List<Listeners.Entry> listeners;
  private final List<Servers.Entry> controlPlane;
  private final List<Note> notes;
  private final List<Way> ways = new ArrayList<>();

  PlainPools(List<Listeners.Entry> listeners, List<Servers.Entry> controlPlane, List<Note> notes) {
    this.listeners = listeners;
    this.controlPlane = controlPlane;
    this.notes = notes;
  }

  Outcome of(Source source, Balancer balancer, Selection selection) {
    balancer.pools().forEach(pool -> collect(source, pool, selection.chosen()));
    TakenPorts taken = new TakenPorts(selection.chosen(), balancer.otherListeners());
    for (Way way : ways) {
      judgeBind(way, taken);
      judgeServers(way);
    }
    refuseShared();
    PoolNames names = new PoolNames(listeners);
    List<Entry> entries = new ArrayList<>();
    Set<String> left = new LinkedHashSet<>();
    for (Way way : ways) {
      if (way.draft().obstacles.isEmpty() && !isCovered(way) && entries.size() == MAX_POOLS) {
        way.draft().refuse(way.bind().line(), "joingate takes " + MAX_POOLS + " pools at most");
      }
      if (!way.draft().obstacles.isEmpty()) {
        left.add(leave(way));
      } else if (!isCovered(way)) {
        entries.add(entry(way, names.next(way.pool().name(), way.bind().port())));
      }
    }
    return new Outcome(entries, List.copyOf(left));
  }

  private void collect(Source source, Pool pool, List<Route> chosen) {
    boolean relative = pool.members().stream().anyMatch(member -> member.endpoint().isRelative());
    List<Integer> gated =
        chosen.stream().filter(it -> it.pool().isSame(pool)).map(Route::listenPort).toList();
    int before = ways.size();
    for (Pool.Front front : pool.enabled() ? pool.fronts() : List.<Pool.Front>of()) {
      for (Pool.Bind bind : front.binds()) {
        Route route = new Route(pool, relative ? bind.port() : Endpoint.NO_PORT);
        if (gated.contains(route.listenPort())) {
          continue;
        }
        if (ways.size() == MAX_BINDS) {
          throw source.problem(
              bind.line(),
              "the other pools have more than " + MAX_BINDS + " binds",
              "Leave out --pools, or give just the part that joingate is to serve.");
        }
        ways.add(new Way(route, bind, front.draft().apply(bind)));
      }
    }
    if (gated.isEmpty() && ways.size() == before) {
      notes.add(
          Note.skipped(
              pool.line(),
              "pool "
                  + Spelling.quoted(pool.name())
                  + (pool.enabled() ? ": no TCP front end leads to it" : ": it is disabled")));
    }
  }

  private void judgeBind(Way way, TakenPorts taken) {
    Pool.Bind bind = way.bind();
    if (bind.port() == Endpoint.NO_PORT || bind.address().isEmpty()) {
      way.draft().refuse(bind.line(), "this bind is no IP address and port; write them out");
      return;
    }
    taken
        .on(bind.port(), use -> overlap(bind, use.bind()))
        .or(
            () ->
                listeners.stream()
                    .filter(listener -> Addresses.overlap(listener.bind(), address(bind)))
                    .findFirst()
                    .map(listener -> "listeners." + listener.name()))
        .ifPresent(other -> way.draft().refuse(bind.line(), "its port is shared with " + other));
  }

  private void judgeServers(Way way) {
    PoolDraft draft = way.draft();
    if (draft.servers.isEmpty() || draft.servers.size() > MAX_SERVERS) {
      draft.refuse(way.pool().line(), "a pool needs 1 to " + MAX_SERVERS + " servers in use");
      return;
    }
    for (Pool.Member member : draft.servers) {
      String host = member.endpoint().host();
      int port = way.route().portOf(member);
      if (member.endpoint().isService()) {
        draft.refuse(member.line(), "joingate reads no SRV records; give hosts and ports");
      } else if (port == Endpoint.NO_PORT
          || !host.matches("[a-z0-9_.:-]+")
          || !Spelling.isServerHost(host)
          || Templates.isPlaceholder(host)) {
        draft.refuse(member.line(), "this server is no host and port; write them out");
      } else if (Route.isUsual(port) || isControlPlane(host, port)) {
        draft.refuse(
            way.pool().line(),
            "its servers' port is a control plane's, and a pool has none of its checks; import"
                + " another cluster into a file of its own, with --api-pool");
      } else if (member.isNamed()) {
        draft.assume(member.line(), host + " stands for a server at each of its addresses");
      }
    }
  }

  private boolean isControlPlane(String host, int port) {
    boolean usual = listeners.stream().anyMatch(listener -> listener.serverPort() == port);
    return controlPlane.stream()
        .filter(server -> server.host().equals(host))
        .anyMatch(server -> usual || server.apiPort() == port || server.registrationPort() == port);
  }

  /** One socket cannot treat clients in two ways, nor stand beside one of the old balancer's. */
  private void refuseShared() {
    boolean changed = true;
    while (changed) {
      changed = false;
      for (Way way : ways.stream().filter(it -> it.draft().obstacles.isEmpty()).toList()) {
        Optional<Way> rival =
            ways.stream()
                .filter(other -> overlap(way.bind(), other.bind()) && !isAlike(way, other))
                .findFirst();
        if (rival.isPresent()) {
          changed = true;
          way.draft()
              .refuse(
                  way.bind().line(),
                  "its port is shared with %s, by the bind on line %d"
                      .formatted(rival.get().title(), rival.get().bind().line()));
        }
      }
    }
  }

  private static boolean isAlike(Way way, Way other) {
    return other.pool().isSame(way.pool())
        && other.draft().obstacles.isEmpty()
        && other.draft().sendProxy == way.draft().sendProxy;
  }

  /** Of the binds that overlap, the first wildcard stands for all, or else the first. */
  private boolean isCovered(Way way) {
    List<Way> same = ways.stream().filter(other -> overlap(way.bind(), other.bind())).toList();
    Way chosen = same.stream().filter(it -> it.bind().isWildcard()).findFirst().orElse(same.get(0));
    return !chosen.draft().equals(way.draft());
  }

  private static boolean overlap(Pool.Bind one, Pool.Bind other) {
    return one.port() == other.port()
        && (one.isWildcard()
            || other.isWildcard()
            || one.address().isEmpty()
            || other.address().isEmpty()
            || one.address().equals(other.address()));
  }

  private static InetSocketAddress address(Pool.Bind bind) {
    return new InetSocketAddress(bind.address().orElseThrow(), bind.port());
  }

  private String leave(Way way) {
    int port = way.bind().port();
    String title = way.title() + (port == Endpoint.NO_PORT ? "" : " on port " + port);
    for (PoolDraft.Obstacle obstacle : way.draft().obstacles) {
      notes.add(Note.skipped(obstacle.line(), title + " is not converted: " + obstacle.why()));
    }
    return title;
  }

  private Entry entry(Way way, String name) {
    PoolDraft draft = way.draft();
    Pool.Bind bind = way.bind();
    List<Way> siblings = ways.stream().filter(it -> it.pool().isSame(way.pool())).toList();
    if (bind.isWildcard() && !tookBothVersions(siblings, bind.port())) {
      draft.unsafe(
          bind.line(),
          "this wildcard took one IP version, and joingate's takes both; see that the firewall"
              + " covers IPv4 and IPv6, or bind one address");
    }
    if (siblings.stream().anyMatch(other -> !overlap(bind, other.bind()))) {
      draft.assume(
          bind.line(), "a pool has one bind, so each has its own pool, limits, checks and drains");
    }
    for (Note note : draft.notes) {
      notes.add(
          note.kind() == Note.Kind.SKIPPED
              ? note
              : new Note(note.line(), note.kind(), "pools." + name + ": " + note.text()));
    }
    List<Server> servers =
        draft.servers.stream()
            .map(member -> new Server(member.endpoint().host(), way.route().portOf(member)))
            .distinct()
            .toList();
    return new Entry(bind.line(), name, address(bind), servers.get(0).port(), servers, draft);
  }

  private static boolean tookBothVersions(List<Way> siblings, int port) {
    List<Way> wildcards =
        siblings.stream().filter(it -> it.bind().port() == port && it.bind().isWildcard()).toList();
    return wildcards.stream().anyMatch(it -> it.draft().dualStack)
        || wildcards.stream().map(it -> it.bind().address()).distinct().count() > 1;
  }
}

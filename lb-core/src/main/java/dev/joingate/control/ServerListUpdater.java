package dev.joingate.control;

import dev.joingate.admission.History;
import dev.joingate.admission.Home;
import dev.joingate.config.Settings;
import dev.joingate.discovery.Membership;
import dev.joingate.discovery.Resolver;
import dev.joingate.discovery.Roster;
import dev.joingate.discovery.Server;
import dev.joingate.discovery.Surroundings;
import dev.joingate.monitor.Loop;
import dev.joingate.monitor.Observations;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Keeps the list of servers up to date. The loop's thread owns all of its state. */
final class ServerListUpdater {
  private final Loop loop;
  private final Resolver resolver;
  private final Runnable onChange;
  private final Map<String, Membership.Identity> identities = new HashMap<>();
  private Surroundings surroundings;
  private List<Object> inputs = List.of();
  private List<Server> listed = List.of();
  private List<Server> servers = List.of();
  private Set<String> names = Set.of();
  private long resolveAt;

  ServerListUpdater(Loop loop, Resolver resolver, Runnable onChange) {
    this.loop = loop;
    this.resolver = resolver;
    this.onChange = onChange;
    surroundings = resolver.surroundings();
  }

  List<Server> servers() {
    return servers;
  }

  /** Adds those that are not listed, for as long as they have connections. */
  void watchToo(List<Server> others) {
    Map<String, Server> all = new LinkedHashMap<>();
    Stream.concat(servers.stream(), others.stream()).forEach(one -> all.putIfAbsent(one.id(), one));
    servers = List.copyOf(all.values());
  }

  Surroundings surroundings() {
    return surroundings;
  }

  /**
   * @param inUse whether a server still has connections, and so must be watched though unlisted
   */
  void update(
      Settings settings, History history, Map<String, Observations> seen, Predicate<Server> inUse) {
    seen.forEach(
        (id, observations) ->
            Optional.ofNullable(observations.etcdView())
                .flatMap(Membership.Identity::of)
                .ifPresent(identity -> identities.put(id, identity)));
    Home home = history.home();
    Membership membership =
        settings.externalDatastore()
            ? Membership.NONE
            : new Membership(home == null ? "" : home.clusterId(), history.members(), identities);
    List<Object> next = List.of(settings, surroundings, membership);
    if (!next.equals(inputs)) {
      inputs = next;
      Roster.Result roster = Roster.assemble(settings, surroundings, membership);
      listed = roster.servers();
      identities.keySet().retainAll(roster.ids());
      Set<String> wanted = Roster.names(settings, membership.members());
      resolveAt = wanted.equals(names) ? resolveAt : 0;
      names = wanted;
    }
    Map<String, Server> all = new LinkedHashMap<>();
    listed.forEach(server -> all.put(server.id(), server));
    // A name that is being looked up may be a server that was listed by its address until now.
    boolean resolving =
        listed.stream().anyMatch(server -> server.reach() == Server.Reach.RESOLVING);
    for (Server server : servers) {
      if (resolving
          && server.address() != null
          && server.ports().keySet().equals(listed.get(0).ports().keySet())) {
        all.putIfAbsent(server.id(), server);
      } else if (!all.containsKey(server.id()) && inUse.test(server)) {
        all.put(server.id(), server.leaving());
      }
    }
    servers = List.copyOf(all.values());
    if (loop.now() >= resolveAt) {
      resolve(settings);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed look-up is an empty record.
  private void resolve(Settings settings) {
    long interval = settings.discovery().dnsInterval().toNanos();
    // With no address at all for a name, DNS may just not be up yet.
    boolean lacking = names.stream().anyMatch(name -> surroundings.addressesOf(name).isEmpty());
    long soon = Math.min(interval, Duration.ofSeconds(1).toNanos());
    resolveAt = loop.now() + (lacking ? soon : interval);
    resolver.refresh(names).forEach(lookup -> lookup.thenRun(() -> loop.soon(this::resolved)));
  }

  private void resolved() {
    Surroundings latest = resolver.surroundings();
    if (!latest.equals(surroundings)) {
      surroundings = latest;
      onChange.run();
    }
  }
}

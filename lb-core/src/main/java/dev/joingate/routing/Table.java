package dev.joingate.routing;

import dev.joingate.admission.Admission;
import dev.joingate.admission.Evidence;
import dev.joingate.admission.Reason;
import dev.joingate.admission.State;
import dev.joingate.admission.Verdict;
import dev.joingate.config.Listener;
import dev.joingate.discovery.Server;
import dev.joingate.discovery.Surroundings;
import dev.joingate.monitor.Loop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** All that the relay needs to route. Immutable, and replaced whole, so any thread may read it. */
public record Table(Map<String, Pool> pools, Owners owners) {
  /** The longest that a client waits for a server to be admitted. */
  public static final long LONGEST_WAIT = Duration.ofSeconds(10).toNanos();

  public static final Table EMPTY =
      new Table(Map.of(), new Owners(List.of(), new Surroundings(Map.of(), Set.of())));

  public Table {
    pools = Map.copyOf(pools);
  }

  /** The table before the first probes: clients wait. */
  public static Table starting(List<Listener> listeners, long now) {
    Map<String, Pool> pools = new HashMap<>();
    for (Listener listener : listeners) {
      pools.put(
          listener.name(), new Pool(listener.name(), List.of(), Loop.NEVER, now + LONGEST_WAIT));
    }
    return new Table(pools, EMPTY.owners());
  }

  /**
   * The table that follows this one.
   *
   * @param inDoubt servers that may just have crashed. They are passed over for the moment that it
   *     takes to find out.
   * @param rebalancedAt servers admitted before this have their full share at once
   */
  public Table next(
      Admission admission,
      Evidence evidence,
      Owners nextOwners,
      Predicate<String> inDoubt,
      long rebalancedAt) {
    Map<String, Pool> next = new HashMap<>();
    for (Listener listener : evidence.settings().listeners()) {
      String name = listener.name();
      List<Route> routes = new ArrayList<>();
      boolean probing = false;
      for (Server server : evidence.servers()) {
        Verdict verdict = admission.verdict(name, server.id());
        probing |= verdict.reason() == Reason.PROBING;
        if (verdict.state().usable()) {
          boolean prompt = verdict.state() == State.ADMITTED && !inDoubt.test(server.id());
          long ramp = verdict.admittedAt() > rebalancedAt ? verdict.admittedAt() : Loop.NEVER;
          routes.add(
              new Route(server.id(), server.endpoint(name), prompt, verdict.verifiedAt(), ramp));
        }
      }
      next.put(name, pool(name, routes, probing, evidence.now()));
    }
    return new Table(next, nextOwners);
  }

  private Pool pool(String listener, List<Route> routes, boolean probing, long now) {
    if (!routes.isEmpty()) {
      return new Pool(listener, routes, Loop.NEVER, Loop.NEVER);
    }
    Pool before = pools.get(listener);
    if (before != null && !before.routes().isEmpty()) {
      // The last server has just dropped out, which is what an election looks like.
      return new Pool(listener, routes, now, now + LONGEST_WAIT);
    }
    long emptySince = before == null ? Loop.NEVER : before.emptySince();
    long holdUntil = before == null ? now + LONGEST_WAIT : before.holdUntil();
    boolean firstProbesFailed = emptySince == Loop.NEVER && !probing;
    return new Pool(listener, routes, emptySince, firstProbesFailed ? Loop.NEVER : holdUntil);
  }
}

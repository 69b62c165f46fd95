package dev.joingate.simulation;

import dev.joingate.admission.State;
import dev.joingate.config.Listener;
import dev.joingate.probes.Failure;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Anything happens, except that home keeps its quorum and one server of it, the anchor, stays well.
 * The anchor changes, so every server may be replaced.
 */
final class WorkingHomeHistory extends RandomHistory {
  private final Cluster home;
  private final Set<Host> undisturbed = new HashSet<>();
  private Host anchor;

  WorkingHomeHistory(long seed) {
    super(seed);
    anchor = hosts.get(0);
    home = world.cluster(anchor, hosts.subList(1, 1 + random.nextInt(3)).toArray(Host[]::new));
  }

  @Override
  void unfold() {
    start();
    sim.runUntil(() -> allUsable(home), 1500);
    home.hosts().forEach(this::watch);
    judge.also(this::check);
    anchor.delayMillis = random.nextBoolean() ? 2 : 400;
    for (int step = 0; step < 25; step++) {
      step(any(hosts));
      sim.run(random.nextInt(random.nextBoolean() ? 300 : 2500));
    }
    act("heal all", () -> hosts.forEach(Host::heal));
    sim.runUntil(() -> allUsable(home), 70_000);
  }

  private void check(List<Host> usable) {
    for (Host host : usable) {
      Judge.require(home.equals(host.lastTold(Part.ETCD).cluster()), "a stray is in use", host);
    }
    for (Host host : undisturbed) {
      boolean admitted = sim.verdict(Listener.API, host).state() == State.ADMITTED;
      boolean connected = sim.connections.open(Listener.API, host.address) > 0;
      Judge.require(admitted && connected, "a server that stayed was disturbed", host);
    }
  }

  private void step(Host host) {
    int kind = random.nextInt(12);
    if (kind == 0) {
      restart();
    } else if (kind == 1) {
      reconnect(host);
    } else if (host.equals(anchor)) {
      handOver();
    } else if (kind < 4 && !home.holds(host)) {
      undisturbed.remove(host);
      act("add " + host, () -> home.addLearner(host));
      if (random.nextBoolean()) {
        act("heal " + host, host::heal);
        act("promote " + host, () -> home.promote(host));
      }
    } else if (kind < 8) {
      act("heal " + host, host::heal);
      if (home.holds(host)) {
        act("promote " + host, () -> home.promote(host));
      }
    } else if (kind < 10 && isSpare(host, 1)) {
      undisturbed.remove(host);
      act("remove " + host, () -> home.remove(host));
    } else if (isSpare(host, 0)) {
      undisturbed.remove(host);
      if (random.nextBoolean()) {
        trouble(host);
      } else {
        splitOff(host);
      }
    }
  }

  private boolean isSpare(Host host, int leaving) {
    long others = home.hosts().stream().filter(h -> !h.equals(host) && h.isWorkingVoter()).count();
    boolean votes = home.holds(host) && home.votes(host.memberId);
    return others * 2 > home.voters().size() - (votes ? leaving : 0);
  }

  private void handOver() {
    Host next = any(home.hosts());
    if (next.isWorkingVoter()) {
      act("anchor on " + next, next::heal);
      // Long enough for the slowest answer from before to have arrived.
      sim.run(undisturbed.contains(next) ? 0 : 5500);
      sim.runUntil(() -> sim.verdict(Listener.API, next).state() == State.ADMITTED, 70_000);
      anchor = next;
      watch(next);
    }
  }

  /** A shrink that joingate first sees on a new connection looks like a reset, hence the pauses. */
  private void reconnect(Host host) {
    sim.run(1000);
    act("drop all connections, and add " + host, () -> hosts.forEach(Host::dropConnections));
    if (!home.holds(host)) {
      home.addLearner(host);
      host.fail(Failure.Kind.SILENT);
    }
    sim.run(1000);
    hosts.forEach(Host::dropConnections);
    sim.run(1000);
  }

  private void restart() {
    sim.run(1000);
    List<Host> before = List.copyOf(undisturbed);
    undisturbed.clear();
    act("restart joingate", sim::restart);
    sim.runUntil(() -> sim.usable(Listener.API).containsAll(before), 6500);
    before.forEach(this::watch);
  }

  private void watch(Host host) {
    sim.connections.add(Listener.API, host.address, 1);
    undisturbed.add(host);
  }
}

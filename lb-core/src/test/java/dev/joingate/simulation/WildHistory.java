package dev.joingate.simulation;

import static java.util.Objects.requireNonNull;

import dev.joingate.admission.Check;
import dev.joingate.admission.Outcome;
import dev.joingate.config.Listener;
import dev.joingate.control.Declined;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Anything happens to any server. At the end all faults heal, and a cluster must be served. */
final class WildHistory extends RandomHistory {
  private static final long PATIENCE = 45_000;

  private @Nullable Cluster served;
  private Set<String> servedVoters = Set.of();

  /** Restored on every server, and left as it was. */
  private @Nullable Cluster restored;

  WildHistory(long seed) {
    super(seed);
  }

  @Override
  void unfold() {
    world.cluster(hosts.get(0), hosts.subList(1, 1 + random.nextInt(4)).toArray(Host[]::new));
    if (random.nextInt(4) == 0) {
      splitOff(any(hosts));
    }
    start();
    judge.also(usable -> noteServed());
    for (int step = 0; step < 16; step++) {
      sim.run(random.nextInt(any(List.of(1, 1, 300, 300, 1000, 1000, 3000, 6000))));
      step(any(hosts));
    }
    act("heal all", () -> hosts.forEach(Host::heal));
    sim.run(5500);
    requireRecovery();
  }

  /** Which real cluster joingate takes for home, and who voted in it as far as it could know. */
  private void noteServed() {
    for (Host host : hosts) {
      Outcome outcome = sim.snapshot().admission().checks(host.address).get(Check.CLUSTER);
      if (outcome != null && outcome.passed()) {
        served = host.lastTold(Part.ETCD).cluster();
        servedVoters = requireNonNull(sim.snapshot().admission().history().home()).voters();
        return;
      }
    }
  }

  private void step(Host host) {
    Host other = any(hosts);
    Cluster cluster = other.isWorkingVoter() && !other.equals(host) ? other.cluster : null;
    switch (random.nextInt(16)) {
      case 0, 1, 2 -> trouble(host);
      case 3, 4 -> act("heal " + host, host::heal);
      case 5, 6 -> {
        restored = null;
        splitOff(host);
      }
      case 7 -> act("restart joingate", sim::restart);
      case 8 -> rare(host);
      default -> {
        if (cluster != null) {
          changeMembers(cluster, host, " in the cluster of " + other);
        }
      }
    }
  }

  private void changeMembers(Cluster cluster, Host host, String where) {
    restored = null;
    if (!cluster.holds(host)) {
      act("add " + host + where, () -> cluster.addLearner(host));
      sim.run(random.nextInt(1000));
    }
    if (cluster.votes(host.memberId)) {
      act("remove " + host + where, () -> cluster.remove(host));
    } else if (random.nextInt(4) > 0) {
      act("promote " + host + where, () -> cluster.promote(host));
    }
  }

  private void rare(Host host) {
    switch (random.nextInt(4)) {
      case 0 -> act("stop all", () -> hosts.forEach(Host::stop));
      case 1 -> act("restore all", () -> restored = world.restore(hosts.toArray(Host[]::new)));
      case 2 -> act("wait", () -> sim.run(31_000));
      default -> {
        try {
          act("adopt " + host, () -> sim.finish(sim.control().adopt(host.address)));
          restored = null;
        } catch (Declined declined) {
          note("declined");
        }
      }
    }
  }

  private void requireRecovery() {
    List<Host> working =
        hosts.stream()
            .filter(
                host ->
                    host.isWorkingVoter()
                        && !sim.snapshot().admission().checks(host.address).isEmpty())
            .toList();
    if (working.isEmpty()) {
      return;
    }
    for (long waited = 0; waited < PATIENCE && sim.usable(Listener.API).isEmpty(); waited += 500) {
      sim.run(500);
    }
    if (sim.usable(Listener.API).isEmpty()) {
      for (Host host : working) {
        Judge.require(!needsNoOperator(host.cluster()), "a healthy home waits for adopt", host);
      }
      Host chosen = any(working);
      String detail = sim.verdict(Listener.API, chosen).detail();
      Judge.require(detail.endsWith("joingate adopt " + chosen.address), "no way out", detail);
      act("adopt " + chosen, () -> sim.finish(sim.control().adopt(chosen.address)));
      sim.runUntil(() -> allUsable(chosen.cluster()), 70_000);
    }
    Cluster home = sim.usable(Listener.API).get(0).cluster();
    sim.runUntil(() -> allUsable(home), 70_000);
  }

  private boolean needsNoOperator(Cluster cluster) {
    long kept =
        cluster.hosts().stream()
            .filter(h -> h.isWorkingVoter() && servedVoters.contains(h.memberId))
            .count();
    return (cluster.equals(served) && kept >= Math.min(2, servedVoters.size()))
        || cluster.equals(restored);
  }
}

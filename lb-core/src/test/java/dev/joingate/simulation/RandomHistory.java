package dev.joingate.simulation;

import dev.joingate.config.Listener;
import dev.joingate.probes.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** One seeded history of six servers, of which three are configured or all six. */
abstract class RandomHistory {
  final Simulation sim = new Simulation();
  final World world = sim.world;
  final Judge judge = new Judge(sim);
  final Random random;
  final List<Host> hosts = IntStream.rangeClosed(1, 6).mapToObj(world::host).toList();
  private final List<String> story = new ArrayList<>();
  private final long seed;

  RandomHistory(long seed) {
    this.seed = seed;
    // Neighbouring seeds would give Random the same first numbers.
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  abstract void unfold();

  /** Plays the history. A failure tells all of it, with joingate's log. */
  final void play() {
    try (sim) {
      unfold();
    } catch (AssertionError | RuntimeException e) {
      note("the failure");
      throw new AssertionError("seed " + seed + ": " + e + "\n" + String.join("\n", story), e);
    }
  }

  final void start() {
    List<Host> configured = hosts.subList(0, random.nextInt(4) == 0 ? 6 : 3);
    note("start with " + configured);
    sim.start(Simulation.config("rke2", configured.toArray(Host[]::new)));
    sim.loop.atRest(judge);
  }

  final void act(String what, Runnable action) {
    note(what);
    action.run();
  }

  final void note(String what) {
    sim.log.take().stream()
        .filter(line -> !line.contains(" registration: "))
        .forEach(line -> story.add("      " + line));
    story.add(TimeUnit.NANOSECONDS.toMillis(sim.loop.now()) + " ms: " + what);
  }

  final <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  final boolean allUsable(Cluster cluster) {
    List<Host> voters = cluster.hosts().stream().filter(Host::isWorkingVoter).toList();
    return !voters.isEmpty() && Set.copyOf(sim.usable(Listener.API)).equals(Set.copyOf(voters));
  }

  /** One of the faults that leave a server's data alone. */
  final void trouble(Host host) {
    switch (random.nextInt(7)) {
      case 0 -> act("stop " + host, host::stop);
      case 1 -> act("isolate " + host, () -> host.isolated = true);
      case 2 -> act("hide " + host, () -> host.fail(Failure.Kind.SILENT));
      case 3 -> act("fail readyz on " + host, () -> host.failing = List.of("etcd"));
      case 4 -> act("drop connections of " + host, host::dropConnections);
      case 5 -> act("stop the supervisor of " + host, () -> host.stop(Part.SUPERVISOR));
      default -> {
        host.delayMillis = 100 + random.nextInt(4500);
        note("slow " + host + " to " + host.delayMillis);
      }
    }
  }

  /** Splits a server off into a cluster of its own. */
  final Cluster splitOff(Host host) {
    int kind = random.nextInt(3);
    if (kind == 0 && host.cluster != null && host.cluster.votes(host.memberId)) {
      note("reset " + host);
      return world.reset(host);
    }
    note((kind == 1 ? "restore " : "wipe ") + host);
    return kind == 1 ? world.restore(host) : world.wipe(host);
  }
}

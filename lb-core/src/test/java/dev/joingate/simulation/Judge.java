package dev.joingate.simulation;

import dev.joingate.config.Listener;
import dev.joingate.control.Snapshot;
import dev.joingate.routing.Choice;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds every routing table against what is really so in the simulated world. */
final class Judge implements Runnable {
  /** A probe's deadline, the interval, and a tick or two. */
  private static final long OLDEST_ANSWER = FakeLoop.nanos(5900);

  private final Simulation sim;
  private @Nullable Snapshot judged;
  private Consumer<List<Host>> more = usable -> {};

  Judge(Simulation sim) {
    this.sim = sim;
  }

  /** A further check of the API's usable servers. */
  void also(Consumer<List<Host>> check) {
    more = check;
  }

  static void require(boolean holds, String property, Object about) {
    if (!holds) {
      throw new AssertionError(property + ": " + about);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Each decision makes a new snapshot.
  public void run() {
    if (judged == sim.snapshot()) {
      return;
    }
    judged = sim.snapshot();
    Set<Cluster> clusters = new HashSet<>();
    for (String listener : List.of(Listener.API, Listener.REGISTRATION)) {
      List<Host> usable = sim.usable(listener);
      for (Host host : usable) {
        requireFit(host, Part.APISERVER);
        requireFit(host, Part.ETCD);
        if (listener.equals(Listener.REGISTRATION)) {
          requireFit(host, Part.SUPERVISOR);
        }
        clusters.add(host.lastTold(Part.ETCD).cluster());
      }
      require(clusters.size() <= 1, "two clusters are admitted together", usable);
      judgePick(listener, usable);
    }
    more.accept(sim.usable(Listener.API));
  }

  private void judgePick(String listener, List<Host> usable) {
    List<Host> hosts = sim.world.hosts();
    Host client = hosts.get((int) (sim.world.probesAsked() % hosts.size()));
    long arrivedAt = sim.loop.now() - FakeLoop.nanos(700);
    if (sim.pick(listener, client.address, arrivedAt) instanceof Choice.Go go) {
      Host server = sim.world.at(go.route().serverId());
      require(usable.contains(server), "a client got an unadmitted server", server);
      require(
          listener.equals(Listener.API) || !server.equals(client),
          "a server registered with itself",
          server);
    }
  }

  private void requireFit(Host host, Part part) {
    Host.Truth truth = host.lastTold(part);
    boolean recent = sim.loop.now() - truth.deliveredAt() <= OLDEST_ANSWER;
    require(truth.fit() && recent, "an unfit server is in use", List.of(host, part));
  }
}

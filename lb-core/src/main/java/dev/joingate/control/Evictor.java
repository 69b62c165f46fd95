package dev.joingate.control;

import dev.joingate.admission.Reason;
import dev.joingate.admission.Verdict;
import dev.joingate.config.Listener;
import dev.joingate.discovery.Server;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out the verdicts' orders to close connections. */
final class Evictor {
  private static final Logger LOG = LoggerFactory.getLogger(Evictor.class);

  private final Connections connections;
  private Set<Snapshot.Place> announced = Set.of();

  Evictor(Connections connections) {
    this.connections = connections;
  }

  /** Closes this tick's share of each order. */
  void run(Snapshot snapshot, long tick) {
    Set<Snapshot.Place> closing = new HashSet<>();
    for (Listener listener : snapshot.settings().listeners()) {
      for (Server server : snapshot.servers()) {
        Verdict.Closing order = snapshot.verdict(listener, server).closing();
        int open = order == null ? 0 : connections.open(listener.name(), server.id());
        if (order == null || open == 0) {
          continue;
        }
        Snapshot.Place place = new Snapshot.Place(listener.name(), server.id());
        closing.add(place);
        Reason cause = order.cause();
        if (!announced.contains(place)) {
          LOG.info(
              "{} {}: closing its open connections ({}): {}",
              server.label(),
              listener.name(),
              open,
              cause.id());
        }
        long ticksLeft = Math.max(1, (order.by() - snapshot.evidence().now()) / tick);
        int count = (int) ((open + ticksLeft - 1) / ticksLeft);
        boolean planned = cause == Reason.DRAINED || cause == Reason.APISERVER_SHUTTING_DOWN;
        connections.close(listener.name(), server.id(), count, cause.id(), !planned);
      }
    }
    announced = closing;
  }
}

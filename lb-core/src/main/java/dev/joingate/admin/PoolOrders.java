package dev.joingate.admin;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.control.Snapshot;
import dev.joingate.discovery.Roster;
import dev.joingate.discovery.Server;
import dev.joingate.pools.PoolView;
import dev.joingate.pools.Pools;
import dev.joingate.pools.Pools.Found;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drains a server wherever this balancer uses it: in its pools, and through the other orders in the
 * control plane. An order that names a pool is about that alone.
 */
@API(status = INTERNAL)
public final class PoolOrders implements Function<Order, Answer> {
  private static final Logger LOG = LoggerFactory.getLogger(PoolOrders.class);
  private static final Set<Order.Verb> VERBS =
      Set.of(
          Order.Verb.DRAIN,
          Order.Verb.DRAIN_PROGRESS,
          Order.Verb.UNDRAIN,
          Order.Verb.UNDRAIN_PROGRESS);

  private final Pools pools;
  private final Supplier<Snapshot> snapshots;
  private final Function<Order, Answer> controlPlane;

  public PoolOrders(
      Pools pools, Supplier<Snapshot> snapshots, Function<Order, Answer> controlPlane) {
    this.pools = pools;
    this.snapshots = snapshots;
    this.controlPlane = controlPlane;
  }

  @Override
  public Answer apply(Order order) {
    if (!VERBS.contains(order.verb())
        || order.daemon() == DaemonKind.SIDECAR
        || (pools.views().isEmpty() && order.pool() == null)) {
      return controlPlane.apply(order);
    }
    List<Server> masters =
        order.pool() == null
            ? Roster.matching(snapshots.get().servers(), order.server())
            : List.of();
    List<String> words = new ArrayList<>(List.of(order.server()));
    masters.forEach(server -> words.addAll(server.aliases()));
    List<Found> found = pools.find(words, order.pool());
    if (found.isEmpty()) {
      return unknown(order, masters);
    }
    String last = order.verb() == Order.Verb.DRAIN && !order.force() ? emptiedBy(found) : null;
    if (last != null) {
      return signed(
          1,
          "%s is all that pool %s has left, so draining it is an outage. To do it anyway, add --force"
              .formatted(order.server(), last));
    }
    Answer master = masters.isEmpty() ? null : controlPlane.apply(order);
    if (master != null && master.exit() != 0) {
      return master;
    }
    Answer own = carryOut(order, found, words);
    return master == null || own.exit() != 0 ? own : both(master, own);
  }

  private Answer carryOut(Order order, List<Found> found, List<String> words) {
    boolean saved = true;
    if (order.verb() == Order.Verb.DRAIN) {
      Long millis = order.timeoutMillis();
      Duration usual = snapshots.get().settings().relaying().drainTimeout();
      saved = pools.drain(found, millis == null ? usual : Duration.ofMillis(millis));
    } else if (order.verb() == Order.Verb.UNDRAIN) {
      saved = pools.undrain(found);
    }
    Answer answer = describe(order, pools.find(words, order.pool()));
    if (order.verb() == Order.Verb.DRAIN || order.verb() == Order.Verb.UNDRAIN) {
      answer
          .message()
          .lines()
          .forEach(line -> LOG.info("carried out an operator's order: {}", line));
    }
    return saved ? answer : both(answer, Answer.of(0, Orders.UNSAVED));
  }

  private static Answer describe(Order order, List<Found> found) {
    boolean draining =
        order.verb() == Order.Verb.DRAIN || order.verb() == Order.Verb.DRAIN_PROGRESS;
    if (found.stream().anyMatch(one -> one.drained() != draining)) {
      return signed(
          1, order.server() + (draining ? " was undrained meanwhile" : " is still drained"));
    }
    List<String> lines = new ArrayList<>();
    int remaining = 0;
    for (Found one : found) {
      String state =
          draining
              ? Orders.drainState(one.open())
              : order.verb() == Order.Verb.UNDRAIN
                  ? "is undrained"
                  : one.usable() ? "is admitted" : "is not admitted yet";
      lines.add("%s in pool %s %s".formatted(one.server(), one.pool(), state));
      remaining += draining ? one.open() : one.usable() ? 0 : 1;
    }
    return new Answer(0, String.join("\n", lines), order.server(), remaining, DaemonKind.BALANCER);
  }

  /** A pool that is served now, and only by these. */
  private @Nullable String emptiedBy(List<Found> found) {
    for (PoolView view : pools.views()) {
      long going =
          found.stream().filter(one -> one.usable() && one.pool().equals(view.name())).count();
      if (going > 0
          && going == view.servers().stream().filter(one -> one.state().usable()).count()) {
        return view.name();
      }
    }
    return null;
  }

  private Answer unknown(Order order, List<Server> masters) {
    String known =
        pools.views().stream()
            .map(
                view ->
                    view.servers().stream()
                        .limit(20)
                        .map(one -> one.server().id())
                        .collect(Collectors.joining(", ", "\n  In pool " + view.name() + ": ", "")))
            .collect(Collectors.joining());
    if (order.pool() != null) {
      return signed(
          2,
          "no pool called \"%s\" has a server \"%s\".%s"
              .formatted(order.pool(), order.server(), known));
    }
    Answer answer = controlPlane.apply(order);
    return answer.exit() == 2 && masters.isEmpty() ? signed(2, answer.message() + known) : answer;
  }

  private static Answer both(Answer first, Answer second) {
    int remaining =
        Objects.requireNonNullElse(first.remaining(), 0)
            + Objects.requireNonNullElse(second.remaining(), 0);
    return new Answer(
        0, first.message() + "\n" + second.message(), first.server(), remaining, first.daemon());
  }

  private static Answer signed(int exit, String message) {
    return Answer.of(exit, message).from(DaemonKind.BALANCER);
  }
}

package dev.joingate.daemon;

import dev.joingate.admin.Answer;
import dev.joingate.admin.DaemonKind;
import dev.joingate.admin.Order;
import dev.joingate.admin.Orders;
import dev.joingate.admin.PoolOrders;
import dev.joingate.control.Declined;
import java.util.function.Function;

/** Carries out the orders that replace the daemon, and passes the others on. */
final class DaemonOrders implements Function<Order, Answer> {
  final HandOver handOver;

  private final ClusterRuntime cluster;
  private final HeldOrders others;
  private final Upgrade upgrade;

  DaemonOrders(Services daemon, Launch launch) {
    cluster = daemon.cluster();
    others =
        new HeldOrders(
            new PoolOrders(
                daemon.pools(),
                cluster.control()::snapshot,
                new Orders(
                    cluster.control(),
                    daemon.proxy(),
                    () -> cluster.reloader().reload("by command"),
                    daemon.endpoints()::followers)));
    handOver = new HandOver(daemon, others);
    upgrade = new Upgrade(launch, handOver, cluster.stateDir());
  }

  @Override
  public Answer apply(Order order) {
    DaemonKind self = DaemonKind.of(cluster.settings());
    boolean replaces = order.verb() == Order.Verb.HAND_OVER || order.verb() == Order.Verb.UPGRADE;
    if (!replaces || (order.daemon() != null && order.daemon() != self)) {
      return others.apply(order);
    }
    try {
      if (order.verb() == Order.Verb.UPGRADE) {
        return Answer.of(0, upgrade.run()).from(self);
      }
      handOver.begin();
      return Answer.of(0, "awaiting the successor").from(self);
    } catch (Declined no) {
      return Answer.of(no.isWrongCall() ? 2 : 1, String.valueOf(no.getMessage())).from(self);
    }
  }
}

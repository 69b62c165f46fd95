package dev.joingate.daemon;

import dev.joingate.admin.Answer;
import dev.joingate.admin.CommandSocket;
import dev.joingate.admin.Order;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets operators' orders through to the daemon, except at the height of a hand-over. Those wait,
 * and then go to whichever process is the daemon.
 */
final class HeldOrders implements Function<Order, Answer> {
  private static final long PATIENCE_SECONDS = 5;
  private static final Answer REPLACED =
      Answer.of(1, "the daemon was just being replaced; run the command again");

  private final Function<Order, Answer> orders;
  private final ReadWriteLock gate = new ReentrantReadWriteLock();
  private volatile @Nullable Function<Order, Answer> successor;

  HeldOrders(Function<Order, Answer> orders) {
    this.orders = orders;
  }

  @Override
  public Answer apply(Order order) {
    gate.readLock().lock();
    try {
      if (successor == null) {
        return orders.apply(order);
      }
    } finally {
      gate.readLock().unlock();
    }
    return successor.apply(order);
  }

  /** Returns when no order is being carried out. The same thread must {@link #release}. */
  void hold() throws IOException, InterruptedException {
    if (!gate.writeLock().tryLock(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
      throw new IOException("an operator's command is still being carried out");
    }
  }

  /** This process is no longer the daemon. */
  void refuse() {
    successor = order -> REPLACED;
  }

  /** The command socket in this folder is the successor's now. */
  void forwardTo(Path folder) {
    successor =
        order -> {
          try {
            return CommandSocket.send(folder, order);
          } catch (IOException e) {
            return REPLACED;
          }
        };
  }

  void release() {
    gate.writeLock().unlock();
  }
}

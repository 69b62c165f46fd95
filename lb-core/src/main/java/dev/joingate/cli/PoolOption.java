package dev.joingate.cli;

import dev.joingate.admin.Order;
import dev.joingate.control.Declined;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that keeps a drain to one pool. */
final class PoolOption {
  @Option(
      names = "--pool",
      paramLabel = "NAME",
      description = "Only in this pool (default: wherever the balancer uses the server).")
  @Nullable String name;

  /** The order, for the pool if one was named. */
  Order narrow(Order order) {
    if (name != null && order.server().isEmpty()) {
      throw Declined.wrongCall("--pool needs a SERVER");
    }
    return order.inPool(name == null ? null : name.strip().toLowerCase(Locale.ROOT));
  }
}

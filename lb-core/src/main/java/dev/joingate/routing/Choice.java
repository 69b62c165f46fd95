package dev.joingate.routing;

import org.jspecify.annotations.Nullable;

/** What to do with a client now. */
public sealed interface Choice {
  /** Connect it. {@code avoidedSelf} says that its own server was usable and passed over. */
  record Go(Route route, boolean avoidedSelf) implements Choice {}

  /** Ask again shortly, and meanwhile have {@code probe} probed, if it names a server. */
  record Wait(@Nullable String probe) implements Choice {}

  /** There is nowhere to send it. */
  enum Refuse implements Choice {
    NO_SERVER,
    ONLY_ITSELF
  }
}

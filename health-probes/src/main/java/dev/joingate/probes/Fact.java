package dev.joingate.probes;

import org.jspecify.annotations.Nullable;

/** What one probe saw. Facts are plain data, and any text in them has passed {@link Text}. */
public sealed interface Fact permits ApiserverFact, EtcdFact, SupervisorFact, SidecarFact {
  /** Why the server could not be asked, or null if it answered. */
  @Nullable Failure failure();
}

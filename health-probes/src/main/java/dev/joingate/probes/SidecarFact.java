package dev.joingate.probes;

import org.jspecify.annotations.Nullable;

/** What a server's sidecar reported. Exactly one of the two parts is there. */
public record SidecarFact(@Nullable Failure failure, @Nullable SidecarReport report)
    implements Fact {
  public static SidecarFact failed(Failure failure) {
    return new SidecarFact(failure, null);
  }
}

package dev.joingate.probes;

import org.jspecify.annotations.Nullable;

/** An apiserver's answer to a request for its Nodes. Exactly one of the two parts is there. */
public record NodesFact(@Nullable Failure failure, @Nullable NodeList list) {
  public static NodesFact failed(Failure.Kind kind, String detail) {
    return new NodesFact(new Failure(kind, detail), null);
  }
}

package dev.joingate.probes;

import java.util.concurrent.CompletableFuture;

/** Asks one part of one server the same question again and again, on a kept connection. */
public interface Probe<F> extends AutoCloseable {
  /**
   * Asks once, without blocking. The result always completes normally, by the probe's deadline. The
   * caller waits for one answer before it asks again.
   */
  CompletableFuture<F> ask();

  @Override
  void close();
}

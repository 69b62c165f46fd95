package dev.joingate.probes.net;

import java.util.concurrent.CompletableFuture;

/** One TCP connection, never reopened. All methods run on the probes' event loop. */
public interface Connection {
  /** Completes, on the event loop, once the connection can carry nothing more. */
  CompletableFuture<Void> ended();

  /** Whether its end was agreed, as by HTTP's {@code Connection: close}, and so is no news. */
  boolean retired();

  void close();
}

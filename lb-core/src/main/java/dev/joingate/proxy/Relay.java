package dev.joingate.proxy;

import static java.util.Objects.requireNonNull;

import dev.joingate.monitor.Loop;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A connection that has its server: bytes go both ways until both directions have ended. */
final class Relay {
  /** How long the last words of a side that is gone may wait for the other side to read them. */
  private static final long LAST_WORDS = Duration.ofSeconds(30).toNanos();

  final Attempt server;
  final Flow toServer;
  final Flow toClient;
  private final Connection connection;
  private @Nullable String cause;
  private boolean halfClosed;
  private long brokenAt = Loop.NEVER;

  Relay(Connection connection, Attempt server) {
    this.connection = connection;
    this.server = server;
    toServer = new Flow(connection.client, server.end, server.tally.toServer);
    toClient = new Flow(server.end, connection.client, server.tally.toClient);
  }

  void advance(Worker worker) {
    boolean more = toServer.pump(worker);
    more |= toClient.pump(worker);
    if (!halfClosed && toServer.isDone() != toClient.isDone()) {
      halfClosed = true;
      Flow ended = toServer.isDone() ? toServer : toClient;
      if (!ended.sinkFailed() && !ended.sourceFailed()) {
        cause = toServer.isDone() ? "client-closed" : "server-closed";
        ended.endOutput();
      }
    }
    boolean clientGone = toServer.sourceFailed() || toClient.sinkFailed();
    boolean serverGone = toClient.sourceFailed() || toServer.sinkFailed();
    if (cause == null && (clientGone || serverGone)) {
      cause = clientGone ? "client-reset" : "server-reset";
    }
    // What a side sent before it went is still delivered; nothing more can be sent to it.
    if ((toServer.isDone() || serverGone) && (toClient.isDone() || clientGone)) {
      connection.close(cause == null ? "client-closed" : cause, false);
    } else if (more) {
      worker.loop.execute(connection);
    } else if ((clientGone || serverGone) && brokenAt == Loop.NEVER) {
      brokenAt = worker.gate.now();
      worker.watch(connection);
    }
  }

  /** Enforces the deadlines. False once there is none left. */
  boolean tick(long now) {
    if (brokenAt != Loop.NEVER && now - brokenAt > LAST_WORDS) {
      connection.close(requireNonNull(cause), true);
    }
    return brokenAt != Loop.NEVER || !hasSpoken();
  }

  boolean hasSpoken() {
    return toServer.bytes() + toClient.bytes() > 0;
  }

  void close(Worker worker, boolean reset) {
    toServer.release(worker);
    toClient.release(worker);
    server.close(reset);
  }
}

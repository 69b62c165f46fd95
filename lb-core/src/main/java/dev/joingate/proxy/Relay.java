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
  private boolean clientGone;
  private boolean serverGone;
  private boolean turnQueued;
  private long brokenAt = Loop.NEVER;

  Relay(Connection connection, Attempt server) {
    this.connection = connection;
    this.server = server;
    toServer =
        new Flow(connection.client, server.end, server.tally.toServer, connection.pool == null);
    toClient =
        new Flow(server.end, connection.client, server.tally.toClient, connection.pool == null);
  }

  Relay(Connection connection, ConnectionState.Relaying state, long now) {
    this(connection, Attempt.restore(state.server(), connection, now));
    toServer.restore(state.toServer());
    toClient.restore(state.toClient());
    halfClosed = state.halfClosed();
    cause = state.cause();
    brokenAt = ConnectionState.timeOf(state.brokenFor(), now);
    noteWhoIsGone();
  }

  ConnectionState.Relaying state(long now) {
    return new ConnectionState.Relaying(
        server.state(now),
        toServer.state(),
        toClient.state(),
        halfClosed,
        cause,
        ConnectionState.ageOf(brokenAt, now));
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
    noteWhoIsGone();
    if (cause == null && (clientGone || serverGone)) {
      cause = clientGone ? "client-reset" : "server-reset";
    }
    if (isOver()) {
      connection.close(cause == null ? "client-closed" : cause, false);
    } else if (more) {
      queueTurn(worker);
    } else if ((clientGone || serverGone) && brokenAt == Loop.NEVER) {
      brokenAt = worker.gate.now();
      worker.watch(connection);
    }
  }

  /** Enforces the deadlines. False once there is none left. */
  boolean tick(long now) {
    if (brokenAt != Loop.NEVER && isOver()) {
      connection.close(requireNonNull(cause), false);
    } else if (brokenAt != Loop.NEVER && now - brokenAt > LAST_WORDS) {
      connection.close(requireNonNull(cause), true);
    }
    return hasDeadline();
  }

  boolean hasDeadline() {
    return brokenAt != Loop.NEVER || !hasSpoken();
  }

  /**
   * Closes the connection if a peer has left what was sent to it unanswered for too long. A silent
   * one is left to keepalive, which the client's socket has from its listener.
   */
  void closeIfVanished(long silenceMillis) {
    server.end.keepAlive();
    if (toClient.sinkHasVanished(silenceMillis)) {
      connection.close("client-vanished", true);
    } else if (toServer.sinkHasVanished(silenceMillis)) {
      connection.close("server-vanished", true);
    }
  }

  boolean hasSpoken() {
    return bytes() > 0;
  }

  long bytes() {
    return toServer.bytes() + toClient.bytes();
  }

  boolean hasDeliveredAll() {
    return !toServer.hasUnsent() && !toClient.hasUnsent();
  }

  void close(Worker worker, boolean reset) {
    toServer.release(worker);
    toClient.release(worker);
    server.close(reset, worker.gate.now());
  }

  private void noteWhoIsGone() {
    clientGone = toServer.sourceFailed() || toClient.sinkFailed();
    serverGone = toClient.sourceFailed() || toServer.sinkFailed();
  }

  /** What a side sent before it went is still delivered; nothing more can be sent to it. */
  private boolean isOver() {
    if (clientGone == serverGone) {
      return clientGone || (toServer.isDone() && toClient.isDone());
    }
    Flow lastWords = clientGone ? toServer : toClient;
    Flow replies = clientGone ? toClient : toServer;
    // A byte that reaches a closed socket makes the kernel drop all that it has not sent yet.
    return lastWords.isDone() && (replies.hasInputEnded() || !lastWords.hasUnsent());
  }

  /** At most one is queued, however many events come meanwhile. */
  private void queueTurn(Worker worker) {
    if (!turnQueued) {
      turnQueued = true;
      worker.loop.execute(
          () -> {
            turnQueued = false;
            connection.run();
          });
    }
  }
}

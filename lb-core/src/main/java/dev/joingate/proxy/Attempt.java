package dev.joingate.proxy;

import dev.joingate.monitor.Loop;

/** One server that a client has been offered to. It counts as that server's until it is closed. */
final class Attempt {
  final String serverId;
  final End end;
  final Traffic.Tally tally;
  final long startedAt;

  /** How many of the client's early bytes it has been sent. */
  int sent;

  /** When it had been sent a whole ClientHello, or {@link Loop#NEVER}. */
  long helloAt = Loop.NEVER;

  /** It is a pool's server, and has not had its PROXY header yet. */
  boolean headerDue;

  /** Its failure to answer has been reported. */
  boolean reported;

  private boolean connected;

  Attempt(String serverId, End end, Traffic.Tally tally, long startedAt) {
    this.serverId = serverId;
    this.end = end;
    this.tally = tally;
    this.startedAt = startedAt;
    tally.open.incrementAndGet();
    tally.shortConnections.begun();
  }

  static Attempt restore(ConnectionState.Server state, Connection owner, long now) {
    Attempt attempt =
        new Attempt(
            state.id(),
            End.received(state.socket(), owner),
            owner.traffic.tally(state.id()),
            ConnectionState.timeOf(state.age(), now));
    attempt.sent = state.sent();
    attempt.headerDue = state.headerDue();
    attempt.helloAt = ConnectionState.timeOf(state.helloAge(), now);
    return attempt;
  }

  ConnectionState.Server state(long now) {
    return new ConnectionState.Server(
        serverId,
        end.socket,
        now - startedAt,
        sent,
        ConnectionState.ageOf(helloAt, now),
        headerDue);
  }

  boolean isConnected() {
    connected = connected || sent > 0 || end.isConnected();
    return connected;
  }

  /** How long the server has owed a connection or an answer; 0 while it is the client's turn. */
  long owing(long now) {
    return helloAt != Loop.NEVER ? now - helloAt : isConnected() ? 0 : now - startedAt;
  }

  void close(boolean reset, long now) {
    end.shut(reset);
    tally.shortConnections.ended(now - startedAt);
    tally.open.decrementAndGet();
  }
}

package dev.joingate.proxy;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bytes that a client sends before it has a server. */
final class Opening {
  private @Nullable ByteBuf bytes;
  private Hello hello = Hello.PARTIAL;
  private boolean ended;
  private boolean headerDue;

  Opening(boolean headerDue) {
    this.headerDue = headerDue;
  }

  Opening(ConnectionState.Dialing state) {
    this(state.headerDue());
    bytes = state.early();
    ended = state.ended();
    if (!state.replayable()) {
      hello = Hello.OTHER;
    } else if (bytes != null && !headerDue) {
      hello = Hello.of(bytes);
    }
  }

  ConnectionState.Dialing state(List<String> tried, List<ConnectionState.Server> attempts) {
    return new ConnectionState.Dialing(
        bytes, headerDue, hello != Hello.OTHER, ended, tried, attempts);
  }

  /** Reads on for as long as everything could still be replayed. */
  void read(End client, Worker worker) throws IOException {
    while (isReplayable() && client.isReadable() && size() <= Hello.LIMIT) {
      int most = Math.min(worker.backlog.readSize(), Hello.LIMIT + 1 - size());
      int count = client.read(worker, most);
      ended = count < 0;
      if (count > 0) {
        bytes = worker.backlog.hold(bytes, worker.bytes(0, count));
        if (headerDue) {
          return;
        }
        classify(worker);
      }
    }
  }

  boolean isHeaderDue() {
    return headerDue;
  }

  /** Consumes the PROXY header, if it is whole. */
  ProxyHeader takeHeader(Worker worker) {
    ProxyHeader header = bytes == null ? ProxyHeader.Missing.INCOMPLETE : ProxyHeader.of(bytes);
    if (bytes != null && header instanceof ProxyHeader.Found found) {
      headerDue = false;
      bytes.skipBytes(found.length());
      classify(worker);
    }
    return header;
  }

  boolean isReplayable() {
    return hello != Hello.OTHER && !ended;
  }

  /** A TLS client that hung up after its hello can never finish the handshake. */
  boolean isAbandoned() {
    return ended && hello == Hello.COMPLETE;
  }

  boolean hasEnded() {
    return ended;
  }

  int size() {
    return bytes == null ? 0 : bytes.readableBytes();
  }

  /** Sends a server what it has not had yet. True if it took any of it. */
  boolean sendTo(Attempt attempt, Worker worker) throws IOException {
    int count =
        bytes == null || attempt.sent == size() ? 0 : attempt.end.write(bytes, attempt.sent);
    attempt.sent += count;
    if (count > 0 && hello == Hello.COMPLETE && attempt.sent == size()) {
      attempt.helloAt = worker.gate.now();
    }
    return count > 0;
  }

  /** Hands the bytes over to the caller, who must release them. */
  @Nullable ByteBuf take() {
    ByteBuf taken = bytes;
    bytes = null;
    return taken;
  }

  private void classify(Worker worker) {
    // When memory is short, a large hello gives up its replay rather than grow.
    boolean tooLarge =
        size() >= Backlog.SMALLEST_READ && worker.backlog.readSize() == Backlog.SMALLEST_READ;
    hello = tooLarge ? Hello.OTHER : Hello.of(requireNonNull(bytes));
  }
}

package dev.joingate.proxy;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One direction of a relayed connection. */
final class Flow {
  /** Reads in one turn, after which other connections get theirs. */
  private static final int TURN = 8;

  /** A peer that has gone on to take this many bytes that had to wait for it is not stalled. */
  private static final int PROOF_OF_READING = 1024 * 1024;

  /** After a read of this size, the next bytes are spliced. Fewer are cheaper to copy. */
  private static final int WORTH_SPLICING = 32 * 1024;

  private final End from;
  private final End to;
  private final LongAdder total;
  private final boolean trusted;
  private @Nullable ByteBuf held;
  private boolean splicing;
  private boolean corked;
  private boolean inputEnded;
  private boolean sourceFailed;
  private boolean sinkFailed;
  private long bytes;

  /** The count when the sink was last seen to have acknowledged everything. */
  private long acknowledged;

  private int unproved;

  /**
   * A peer that is not {@code trusted} never earns the kernel's full queue. Nor are its bytes
   * spliced, since the kernel would then keep a whole page for each small packet that waits.
   */
  Flow(End from, End to, LongAdder total, boolean trusted) {
    unproved = trusted ? PROOF_OF_READING : 0;
    this.trusted = trusted;
    this.from = from;
    this.to = to;
    this.total = total;
  }

  /** Takes over what was read during the handshake: {@code sent} bytes of it, and the rest. */
  void resume(@Nullable ByteBuf early, int sent) {
    held = early;
    if (early != null) {
      count(early.readableBytes());
      early.skipBytes(sent);
    }
  }

  ConnectionState.Direction state() {
    return new ConnectionState.Direction(held, bytes, inputEnded, sourceFailed, sinkFailed);
  }

  void restore(ConnectionState.Direction state) {
    held = state.unsent();
    bytes = state.bytes();
    inputEnded = state.inputEnded();
    sourceFailed = state.sourceFailed();
    sinkFailed = state.sinkFailed();
  }

  /** Moves what can be moved. True if it stopped only because its turn was over. */
  boolean pump(Worker worker) {
    flush(worker);
    boolean more = readTurn(worker);
    // The end that was announced has not come, and may have been another socket's.
    if (corked && (!inputEnded || sourceFailed)) {
      try {
        cork(false);
      } catch (IOException e) {
        sinkFailed = true;
      }
    }
    return more;
  }

  private boolean readTurn(Worker worker) {
    for (int reads = 0; held == null && !isDone() && from.isReadable(); reads++) {
      if (reads == TURN) {
        return true;
      }
      int count;
      try {
        count = splicing ? splice(worker) : 0;
        if (count == 0) {
          count = copy(worker);
        }
      } catch (IOException e) {
        sourceFailed = true;
        count = -1;
      }
      if (count > 0) {
        splicing = trusted && count >= WORTH_SPLICING;
      }
      inputEnded = count < 0;
    }
    return false;
  }

  /** Sends on the bytes that were just read into the worker's buffer. */
  void forward(Worker worker, int count) {
    count(count);
    send(worker, count);
  }

  /** Passes on a half-close. */
  void endOutput() {
    try {
      to.endOutput();
    } catch (IOException e) {
      sinkFailed = true;
    }
  }

  /** Nothing more will move. The end of input is read only when nothing is held. */
  boolean isDone() {
    return inputEnded || sinkFailed;
  }

  boolean hasInputEnded() {
    return inputEnded;
  }

  /** Whether bytes that were written still wait in the kernel. */
  boolean hasUnsent() {
    return to.hasUnsent();
  }

  /** Whether the source is gone, checking it directly if it is not being read. */
  boolean sourceFailed() {
    sourceFailed = sourceFailed || ((held != null || isDone()) && from.hasFailed());
    return sourceFailed;
  }

  /** Keepalive rests while bytes are on their way, so then the socket has to be asked. */
  boolean sinkHasVanished(long silenceMillis) {
    if (bytes == acknowledged) {
      return false;
    }
    TcpInfo info = to.info();
    if (held == null && info.isDelivered()) {
      acknowledged = bytes;
    }
    return info.hasVanished(silenceMillis);
  }

  boolean sinkFailed() {
    return sinkFailed;
  }

  long bytes() {
    return bytes;
  }

  void release(Worker worker) {
    worker.backlog.release(held);
    held = null;
  }

  private int copy(Worker worker) throws IOException {
    int count = from.read(worker, worker.backlog.readSize());
    if (count > 0) {
      forward(worker, count);
    }
    return count;
  }

  /** The source stays readable: a short count may only mean that the pipe was full. */
  private int splice(Worker worker) throws IOException {
    Pipe.Moved moved =
        worker.pipe.move(from.socket, to.socket, worker.backlog.readSize(), worker.address);
    count(moved.taken());
    if (moved.unsent() > 0) {
      send(worker, moved.unsent());
    }
    return moved.taken();
  }

  private void send(Worker worker, int count) {
    try {
      if (from.isClosing() && !corked) {
        cork(true);
      }
      int sent = to.write(worker, count);
      if (sent < count) {
        held = worker.backlog.hold(null, worker.bytes(sent, count));
      }
    } catch (IOException e) {
      sinkFailed = true;
    }
  }

  private void cork(boolean on) throws IOException {
    corked = on;
    Sockets.cork(to.socket, on);
  }

  private void flush(Worker worker) {
    if (held == null) {
      return;
    }
    try {
      if (held.isReadable()) {
        int sent = to.write(held, 0);
        held.skipBytes(sent);
        if (unproved > 0) {
          unproved -= sent;
          if (unproved <= 0) {
            to.queueFreely();
          }
        }
      }
    } catch (IOException e) {
      sinkFailed = true;
    }
    if (sinkFailed || !held.isReadable()) {
      release(worker);
    }
  }

  private void count(int count) {
    bytes += count;
    total.add(count);
  }
}

package dev.joingate.proxy;

import dev.joingate.monitor.Loop;
import io.netty.buffer.ByteBuf;
import io.netty.channel.unix.Socket;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that another process needs to carry a connection on. Times are ages in nanoseconds, or {@link
 * #NEVER}. The sockets and buffers stay with whoever made it, until a connection is built from it.
 */
record ConnectionState(
    String listener, Socket client, InetSocketAddress peer, long age, Phase phase) {
  static final long NEVER = -1;

  /** How far the connection has come. */
  sealed interface Phase {}

  /**
   * It has no server yet.
   *
   * @param early what the client has sent so far
   */
  record Dialing(
      @Nullable ByteBuf early,
      boolean headerDue,
      boolean replayable,
      boolean ended,
      List<String> tried,
      List<Server> attempts)
      implements Phase {}

  /** Bytes go both ways. */
  record Relaying(
      Server server,
      Direction toServer,
      Direction toClient,
      boolean halfClosed,
      @Nullable String cause,
      long brokenFor)
      implements Phase {}

  /** An {@link Attempt}. */
  record Server(String id, Socket socket, long age, int sent, long helloAge, boolean headerDue) {}

  /** A {@link Flow}. */
  record Direction(
      @Nullable ByteBuf unsent,
      long bytes,
      boolean inputEnded,
      boolean sourceFailed,
      boolean sinkFailed) {}

  static long ageOf(long time, long now) {
    return time == Loop.NEVER ? NEVER : now - time;
  }

  /** This process's clock starts at 0, so anything older counts from there. */
  static long timeOf(long age, long now) {
    return age == NEVER ? Loop.NEVER : Math.max(0, now - age);
  }
}

package dev.joingate.proxy;

import io.netty.channel.epoll.Native;
import io.netty.channel.unix.Errors;
import io.netty.channel.unix.FileDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.NotYetConnectedException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The pipe through which splice(2) moves bytes from one socket to another without copying them. All
 * of a worker's connections share it, so it is empty whenever {@link #move} has returned.
 */
final class Pipe {
  private static final Logger LOG = LoggerFactory.getLogger(Pipe.class);

  /** EPERM, EACCES, EINVAL and ENOSYS: a sandbox's answers, unless splice has worked before. */
  private static final Set<Integer> FORBIDDEN = Set.of(-1, -13, -22, -38);

  private static final long NO_OFFSET = -1;

  /** splice(2), which gives 0 where it would block. */
  interface Splice {
    int call(FileDescriptor from, FileDescriptor to, int most) throws IOException;
  }

  /** {@code taken} bytes left the source. The last {@code unsent} of them are in the buffer. */
  record Moved(int taken, int unsent) {}

  private static final Moved NOTHING = new Moved(0, 0);

  private final Splice splice;
  private boolean hasWorked;

  /** The end to read and the end to write; null once the pipe cannot be used. */
  private FileDescriptor @Nullable [] ends;

  Pipe() {
    this(
        (from, to, most) ->
            Native.splice(from.intValue(), NO_OFFSET, to.intValue(), NO_OFFSET, most));
  }

  Pipe(Splice splice) {
    this.splice = splice;
    try {
      ends = FileDescriptor.pipe();
    } catch (IOException e) {
      giveUp(e);
    }
  }

  /**
   * Moves up to {@code most} bytes, and leaves at {@code buffer} those that the sink did not take.
   * When it takes nothing, only a plain read can tell why.
   *
   * @throws IOException if the source has failed
   */
  Moved move(FileDescriptor source, FileDescriptor sink, int most, long buffer) throws IOException {
    FileDescriptor[] pipe = ends;
    int taken = pipe == null ? 0 : fill(source, pipe[1], most);
    if (pipe == null || taken == 0) {
      return NOTHING;
    }
    boolean emptied = false;
    try {
      int unsent = taken - send(pipe[0], sink, taken);
      if (unsent > 0 && pipe[0].readAddress(buffer, 0, unsent) != unsent) {
        throw new IOException("the pipe gave back less than it held");
      }
      emptied = true;
      return new Moved(taken, unsent);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      // What is left in it must never reach another connection.
      if (!emptied) {
        close();
      }
    }
  }

  void close() {
    FileDescriptor[] pipe = ends;
    ends = null;
    for (FileDescriptor end : pipe == null ? new FileDescriptor[0] : pipe) {
      try {
        end.close();
      } catch (IOException e) {
        LOG.debug("closing a pipe failed", e);
      }
    }
  }

  private int fill(FileDescriptor source, FileDescriptor pipe, int most) throws IOException {
    try {
      int count = splice.call(source, pipe, most);
      hasWorked = true;
      return count;
    } catch (NotYetConnectedException e) {
      throw new IOException(e);
    } catch (Errors.NativeIoException e) {
      if (hasWorked || !FORBIDDEN.contains(e.expectedErr())) {
        throw e;
      }
      giveUp(e);
      return 0;
    }
  }

  /** A sink that has failed says so again when the caller writes the rest. */
  private int send(FileDescriptor pipe, FileDescriptor sink, int count) {
    try {
      return splice.call(pipe, sink, count);
    } catch (IOException | NotYetConnectedException e) {
      return 0;
    }
  }

  private void giveUp(IOException cause) {
    LOG.info("cannot use splice, so large transfers cost more CPU: {}", cause.getMessage());
    close();
  }
}

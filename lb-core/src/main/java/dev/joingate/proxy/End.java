package dev.joingate.proxy;

import io.netty.buffer.ByteBuf;
import io.netty.channel.IoEvent;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoEvent;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import io.netty.channel.unix.Socket;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.NotYetConnectedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One socket of a connection, watched edge-triggered. Events are only hints: a descriptor that is
 * closed and reused within one batch gets its predecessor's, so the truth comes from system calls.
 */
final class End implements EpollIoHandle {
  private static final Logger LOG = LoggerFactory.getLogger(End.class);
  private static final EpollIoOps WATCHED =
      EpollIoOps.EPOLLIN
          .with(EpollIoOps.EPOLLOUT)
          .with(EpollIoOps.EPOLLRDHUP)
          .with(EpollIoOps.EPOLLET);
  private static final EpollIoOps ENDING = EpollIoOps.EPOLLRDHUP.with(EpollIoOps.EPOLLERR);

  final Socket socket;
  private final Connection owner;
  private @Nullable IoRegistration registration;
  private boolean readable;
  private boolean ending;
  private boolean troubled;
  private boolean keptAlive;

  /** Another process may have this socket too, and the death of the last one resets it. */
  private boolean shared;

  End(Socket socket, Connection owner) {
    this.socket = socket;
    this.owner = owner;
  }

  /** A socket from the daemon that this one took over from. */
  static End received(Socket socket, Connection owner) {
    End end = new End(socket, owner);
    end.shared = true;
    return end;
  }

  void register(Worker worker) throws IOException {
    if (worker.isHandingOver()) {
      share();
    }
    // On the loop's own thread, this has completed when it returns.
    Future<IoRegistration> result = worker.loop.register(this);
    registration = result.getNow();
    if (registration == null) {
      throw new IOException("cannot watch the socket", result.cause());
    }
    try {
      registration.submit(WATCHED);
    } catch (UncheckedIOException e) {
      registration.cancel();
      throw new IOException("cannot watch the socket", e);
    }
  }

  @Override
  public FileDescriptor fd() {
    return socket;
  }

  @Override
  public void handle(IoRegistration from, IoEvent event) {
    onEvent(((EpollIoEvent) event).ops().value());
  }

  void onEvent(int ops) {
    ending |= (ops & ENDING.value()) != 0;
    troubled |= (ops & EpollIoOps.EPOLLERR.value()) != 0;
    readable |= ending || (ops & EpollIoOps.EPOLLIN.value()) != 0;
    owner.run();
  }

  boolean isReadable() {
    return readable;
  }

  /**
   * Whether the peer seems to have ended its output in good order, behind the bytes that wait here.
   */
  boolean isClosing() {
    return ending && !troubled;
  }

  /** Lets a second reader find an end of input that the first has already seen. */
  void readAgain() {
    readable = true;
  }

  /** Reads into the worker's buffer: the count, 0 if nothing is there, or -1 at the end. */
  int read(Worker worker, int most) throws IOException {
    try {
      int count = socket.recvAddress(worker.address, 0, most);
      ending &= count != 0;
      // A short read has emptied the socket, but an end behind the data brings no new edge.
      readable = count == most || (ending && count > 0);
      return count;
    } catch (NotYetConnectedException e) {
      throw new IOException(e);
    }
  }

  /** Writes the start of the worker's buffer; the count may be short, or 0. */
  int write(Worker worker, int count) throws IOException {
    try {
      return socket.sendAddress(worker.address, 0, count);
    } catch (NotYetConnectedException e) {
      throw new IOException(e);
    }
  }

  /** Writes from {@code offset} past the reader index, which it leaves alone. */
  int write(ByteBuf held, int offset) throws IOException {
    ByteBuffer bytes = held.nioBuffer(held.readerIndex() + offset, held.readableBytes() - offset);
    try {
      return socket.send(bytes, bytes.position(), bytes.limit());
    } catch (NotYetConnectedException e) {
      throw new IOException(e);
    }
  }

  void queueFreely() throws IOException {
    Sockets.queueFreely(socket);
  }

  /** Left until a connection has lasted some seconds, since it takes four system calls. */
  void keepAlive() {
    try {
      if (!keptAlive) {
        Sockets.keepAlive(socket);
        keptAlive = true;
      }
    } catch (IOException e) {
      LOG.debug("keepalive is left to the next sweep", e);
    }
  }

  void endOutput() throws IOException {
    try {
      socket.shutdown(false, true);
    } catch (NotYetConnectedException e) {
      throw new IOException(e);
    }
  }

  boolean isConnected() {
    return socket.remoteAddress() != null;
  }

  /** Whether the peer reset or vanished, for a socket that is not being read. */
  boolean hasFailed() {
    if (!troubled) {
      return false;
    }
    troubled = false;
    try {
      return socket.getSoError() != 0;
    } catch (IOException e) {
      return true;
    }
  }

  boolean hasUnsent() {
    return info().unsent() > 0;
  }

  TcpInfo info() {
    return TcpInfo.of(socket);
  }

  void share() {
    if (!shared) {
      shared = true;
      Sockets.resetOnExit(socket);
    }
  }

  /** Closes this process's copy alone. */
  void release() {
    if (registration != null) {
      registration.cancel();
    }
    shared = false;
    Sockets.close(socket, false);
  }

  void shut(boolean reset) {
    if (shared) {
      Sockets.endForAll(socket, reset);
      release();
      return;
    }
    // Closing first takes the socket out of epoll without a further system call.
    Sockets.close(socket, reset);
    if (registration != null) {
      registration.cancel();
    }
  }

  /** Called by the event loop when it shuts down. */
  @Override
  public void close() {
    owner.close("shutdown", false);
  }
}

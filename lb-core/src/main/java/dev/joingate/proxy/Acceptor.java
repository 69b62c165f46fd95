package dev.joingate.proxy;

import dev.joingate.config.TcpPool;
import io.netty.channel.IoEvent;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import io.netty.channel.unix.NativeInetAddress;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One listening socket. It runs on the first worker, and deals clients out to all of them. */
final class Acceptor implements EpollIoHandle {
  private static final Logger LOG = LoggerFactory.getLogger(Acceptor.class);
  private static final long PAUSE_MILLIS = 100;
  private static final int BATCH = 64;

  final InetSocketAddress bind;
  final Socket socket;
  final boolean inherited;
  final Worker home;
  private final Traffic traffic;
  private final List<Worker> workers;
  private final Queue<Connection> unstarted = new ArrayDeque<>();

  /** A length byte, then an IPv6 address, its scope and a port at most. */
  private final byte[] peer = new byte[26];

  private @Nullable IoRegistration registration;
  private int next;
  private boolean failing;

  /** An inherited socket is left open when this stops. */
  Acceptor(
      InetSocketAddress bind,
      Socket socket,
      boolean inherited,
      Traffic traffic,
      List<Worker> workers) {
    this.inherited = inherited;
    this.bind = bind;
    this.socket = socket;
    this.traffic = traffic;
    this.workers = workers;
    home = workers.get(0);
  }

  void start() {
    home.loop.execute(
        () -> {
          registration = home.loop.register(this).syncUninterruptibly().getNow();
          resume();
        });
  }

  /** Returns when the port is free. */
  void stop() {
    home.loop.submit(this::close).syncUninterruptibly();
  }

  @Override
  public FileDescriptor fd() {
    return socket;
  }

  /**
   * Level-triggered. It accepts a batch before it dials for any, which keeps the caches warm. None
   * may be left in this loop's queue, where a hand-over would not find it.
   */
  @Override
  public void handle(IoRegistration from, IoEvent event) {
    try {
      // An inherited socket may be a blocking one, on which a second accept would hang the loop.
      for (int count = 0; count < (inherited ? 1 : BATCH); count++) {
        int accepted = socket.accept(peer);
        if (accepted < 0) {
          break;
        }
        failing = false;
        admit(new Socket(accepted), NativeInetAddress.address(peer, 1, peer[0]));
      }
    } catch (IOException e) {
      pause(from, e);
    } finally {
      while (!unstarted.isEmpty()) {
        unstarted.remove().start();
      }
    }
  }

  @Override
  public void close() {
    if (registration != null) {
      registration.cancel();
    }
    if (!inherited) {
      Sockets.close(socket, false);
    }
  }

  private void admit(Socket client, InetSocketAddress address) {
    TcpPool pool = traffic.pool;
    Refusal refusal =
        pool == null ? home.limits.enter(home.settings().maxConnections()) : enter(pool);
    if (refusal != null) {
      Sockets.close(client, true);
      traffic.refused(refusal, address.getAddress(), home.gate.now());
      return;
    }
    next = (next + 1) % workers.size();
    Worker worker = workers.get(next);
    Connection connection = new Connection(worker, traffic, pool, client, address);
    if (worker.loop.inEventLoop()) {
      unstarted.add(connection);
    } else {
      worker.loop.execute(connection::start);
    }
  }

  private @Nullable Refusal enter(TcpPool pool) {
    Refusal refusal = traffic.ofPool.enter(pool.maxConnections());
    if (refusal == null) {
      refusal = home.limits.enter(Integer.MAX_VALUE);
      if (refusal != null) {
        traffic.ofPool.leave();
      }
    }
    return refusal;
  }

  /** The client stays queued after a failed accept, so trying again at once would spin. */
  @SuppressWarnings("FutureReturnValueIgnored") // Resuming cannot fail.
  private void pause(IoRegistration from, IOException cause) {
    if (!failing) {
      LOG.warn("{}: cannot accept connections for now: {}", traffic.listener, cause.getMessage());
    }
    failing = true;
    from.submit(EpollIoOps.EPOLLERR);
    home.loop.schedule(this::resume, PAUSE_MILLIS, TimeUnit.MILLISECONDS);
  }

  private void resume() {
    if (registration != null && registration.isValid()) {
      registration.submit(EpollIoOps.EPOLLIN);
    }
  }
}

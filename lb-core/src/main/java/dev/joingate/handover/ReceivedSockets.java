package dev.joingate.handover;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.config.Addresses;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listening sockets from the old daemon, until each is taken or closed. Safe for any thread. */
@API(status = INTERNAL)
public final class ReceivedSockets implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ReceivedSockets.class);

  private final List<Socket> left = new ArrayList<>();

  /** Closes this process's copies, which the peers do not notice while another process has one. */
  public static void closeAll(List<Socket> sockets) {
    for (Socket socket : sockets) {
      try {
        socket.close();
      } catch (IOException e) {
        LOG.debug("closing a socket failed", e);
      }
    }
  }

  public synchronized void add(List<Socket> sockets) {
    left.addAll(sockets);
  }

  public synchronized boolean has(InetSocketAddress bind) {
    return find(bind) != null;
  }

  /** The one that listens there, which is then the caller's. */
  public synchronized @Nullable Socket take(InetSocketAddress bind) {
    Socket found = find(bind);
    left.remove(found);
    return found;
  }

  /** Closes all but those at these addresses, so that their ports are free. */
  public synchronized void keepOnly(Collection<InetSocketAddress> binds) {
    List<Socket> kept = binds.stream().map(this::take).filter(Objects::nonNull).toList();
    closeAll(left);
    left.clear();
    left.addAll(kept);
  }

  @Override
  public void close() {
    keepOnly(List.of());
  }

  private @Nullable Socket find(InetSocketAddress bind) {
    for (Socket socket : left) {
      if (Addresses.isSameBind(socket.localAddress(), bind)) {
        return socket;
      }
    }
    return null;
  }
}

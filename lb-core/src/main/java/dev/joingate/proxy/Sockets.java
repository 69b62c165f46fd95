package dev.joingate.proxy;

import io.netty.channel.ChannelException;
import io.netty.channel.epoll.LinuxSocket;
import io.netty.channel.unix.Errors;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.NotYetConnectedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens and closes the relay's sockets. */
final class Sockets {
  private static final Logger LOG = LoggerFactory.getLogger(Sockets.class);

  // From <errno.h> and <netinet/tcp.h>, the same on x86-64 and arm64.
  private static final int ENFILE = 23;
  private static final int EMFILE = 24;
  private static final int IPPROTO_IP = 0;
  private static final int IP_FREEBIND = 15;
  private static final int IPPROTO_TCP = 6;
  private static final int TCP_CORK = 3;
  private static final int TCP_KEEPIDLE = 4;
  private static final int TCP_KEEPINTVL = 5;
  private static final int TCP_KEEPCNT = 6;
  private static final int TCP_NOTSENT_LOWAT = 25;

  /** Left alone, the kernel queues up to 4 MiB for each client that does not read. */
  private static final int MOST_UNSENT = 128 * 1024;

  /** The kernel cuts this to net.core.somaxconn. */
  private static final int ACCEPT_QUEUE = 65535;

  private Sockets() {}

  /** A wildcard address takes both IPv4 and IPv6, where the machine has both. */
  static Socket listen(InetSocketAddress bind, boolean free) throws IOException {
    Socket socket = bind(bind, free);
    try {
      return listen(socket);
    } catch (IOException e) {
      close(socket, false);
      throw e;
    }
  }

  /** A socket that does not listen yet. With {@code free}, the host need not hold the address. */
  static Socket bind(InetSocketAddress bind, boolean free) throws IOException {
    boolean wildcard = bind.getAddress().isAnyLocalAddress();
    boolean ipv6 = wildcard ? Socket.isIPv6Preferred() : bind.getAddress() instanceof Inet6Address;
    Socket socket = open(ipv6);
    try {
      socket.setReuseAddress(true);
      if (free) {
        // It holds for IPv6 too, and needs no privilege.
        socket.setIntOpt(IPPROTO_IP, IP_FREEBIND, 1);
      }
      InetAddress any = InetAddress.getByAddress(new byte[ipv6 ? 16 : 4]);
      socket.bind(wildcard ? new InetSocketAddress(any, bind.getPort()) : bind);
      return socket;
    } catch (IOException e) {
      close(socket, false);
      throw e;
    }
  }

  /** Takes a bound socket, which may be listening already. Accepted sockets inherit its options. */
  static Socket listen(Socket socket) throws IOException {
    socket.setTcpNoDelay(true);
    keepAlive(socket);
    socket.setIntOpt(IPPROTO_TCP, TCP_NOTSENT_LOWAT, MOST_UNSENT);
    socket.listen(ACCEPT_QUEUE);
    return socket;
  }

  /** An unconnected socket that can reach this address. It has no keepalive yet. */
  static Socket toward(InetSocketAddress target) throws IOException {
    Socket socket = open(target.getAddress() instanceof Inet6Address);
    try {
      socket.setTcpNoDelay(true);
      return socket;
    } catch (IOException e) {
      close(socket, false);
      throw e;
    }
  }

  /** A peer that has vanished is noticed after 30 s of silence and three probes 10 s apart. */
  static void keepAlive(Socket socket) throws IOException {
    socket.setKeepAlive(true);
    socket.setIntOpt(IPPROTO_TCP, TCP_KEEPIDLE, 30);
    socket.setIntOpt(IPPROTO_TCP, TCP_KEEPINTVL, 10);
    socket.setIntOpt(IPPROTO_TCP, TCP_KEEPCNT, 3);
  }

  /**
   * Keeps the kernel from growing a pool's socket to a server to megabytes for a stalled client.
   */
  static void queueLittle(Socket socket) throws IOException {
    socket.setIntOpt(IPPROTO_TCP, TCP_NOTSENT_LOWAT, MOST_UNSENT);
    socket.setReceiveBufferSize(MOST_UNSENT);
  }

  /** For a socket whose output is about to end: its last bytes and the FIN share a packet. */
  static void cork(Socket socket, boolean on) throws IOException {
    socket.setIntOpt(IPPROTO_TCP, TCP_CORK, on ? 1 : 0);
  }

  /** Lifts {@link #MOST_UNSENT}, which costs a fast reader two fifths of its rate. */
  static void queueFreely(Socket socket) throws IOException {
    socket.setIntOpt(IPPROTO_TCP, TCP_NOTSENT_LOWAT, 0);
  }

  /** With {@code reset}, the peer learns at once, even behind data that it has not read. */
  static void close(Socket socket, boolean reset) {
    try {
      try {
        if (reset && socket.isOpen()) {
          socket.setSoLinger(0);
        }
      } finally {
        socket.close();
      }
    } catch (IOException e) {
      LOG.debug("closing a socket failed", e);
    }
  }

  /** The kernel would end a dead process's connection as if all of it had been delivered. */
  static void resetOnExit(Socket socket) {
    try {
      socket.setSoLinger(0);
    } catch (IOException | ChannelException e) {
      LOG.debug("a socket will not be reset", e);
    }
  }

  /** Ends a connection that a close would leave open, since another process has its socket too. */
  static void endForAll(Socket socket, boolean reset) {
    try {
      if (reset) {
        socket.disconnect();
      } else {
        socket.setSoLinger(-1);
        socket.shutdown();
      }
    } catch (IOException | ChannelException | NotYetConnectedException e) {
      LOG.trace("the connection has ended already", e);
    }
  }

  static boolean isOutOfDescriptors(IOException failure) {
    return failure.getCause() instanceof ChannelException wrapped
        && wrapped.getCause() instanceof Errors.NativeIoException cause
        && (cause.expectedErr() == -EMFILE || cause.expectedErr() == -ENFILE);
  }

  private static Socket open(boolean ipv6) throws IOException {
    try {
      return LinuxSocket.newSocketStream(ipv6);
    } catch (ChannelException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}

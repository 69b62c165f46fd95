package dev.joingate.proxy;

import static java.util.Objects.requireNonNull;

import io.netty.channel.unix.Socket;
import java.io.File;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** This process's open descriptors. */
final class Descriptors {
  private static final int SOL_SOCKET = 1;
  private static final int SO_PROTOCOL = 38;
  private static final int IPPROTO_TCP = 6;

  private Descriptors() {}

  static int count() {
    return list().length;
  }

  /** The relay's socket at the other end of this wire. It must not be closed. */
  static Socket facing(Wire peer) throws IOException {
    return find(peer.socket.getRemoteSocketAddress(), peer.socket.getLocalSocketAddress());
  }

  /** The TCP socket with these addresses; a listening one has no remote address. */
  static Socket find(SocketAddress local, @Nullable SocketAddress remote) throws IOException {
    for (String number : list()) {
      Socket socket = isSocket(number) ? new Socket(Integer.parseInt(number)) : null;
      if (socket != null
          && socket.getIntOpt(SOL_SOCKET, SO_PROTOCOL) == IPPROTO_TCP
          && Objects.equals(remote, socket.remoteAddress())
          && local.equals(socket.localAddress())) {
        return socket;
      }
    }
    throw new AssertionError("no socket goes from " + local + " to " + remote);
  }

  private static boolean isSocket(String number) throws IOException {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd", number))
          .toString()
          .startsWith("socket:");
    } catch (NoSuchFileException closedSinceListing) {
      return false;
    }
  }

  private static String[] list() {
    return requireNonNull(new File("/proc/self/fd").list());
  }
}

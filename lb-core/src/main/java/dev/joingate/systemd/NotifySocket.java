package dev.joingate.systemd;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.ChannelException;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends sd_notify datagrams, which Java's own sockets cannot. One thread at a time uses it. */
final class NotifySocket {
  private static final Logger LOG = LoggerFactory.getLogger(NotifySocket.class);

  /** systemd drops a longer datagram. */
  private static final int LONGEST = 4096;

  private final String name;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(LONGEST);
  private boolean failing;

  NotifySocket(String name) {
    Epoll.ensureAvailability();
    this.name = name;
  }

  /** Never blocks; false if the message did not go. */
  boolean send(String message) {
    byte[] bytes = message.getBytes(UTF_8);
    buffer.clear().put(bytes);
    try {
      // A new socket each time, since systemd makes its own anew when it is upgraded.
      Socket socket = Socket.newSocketDomainDgram();
      try {
        // Only connect gives an abstract name its exact length.
        socket.connect(new DomainSocketAddress(name.replaceFirst("^@", "\0")));
        failing = false;
        return socket.write(buffer, 0, bytes.length) == bytes.length;
      } finally {
        socket.close();
      }
    } catch (IOException | ChannelException e) {
      if (!failing) {
        LOG.warn("cannot notify systemd at {}: {}", name, e.toString());
      }
      failing = true;
      return false;
    }
  }
}

package dev.joingate.systemd;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** systemd's end of the notification socket. */
public final class Inbox implements AutoCloseable {
  private final Socket socket;
  private final List<String> lines = new ArrayList<>();

  public Inbox(String name) throws IOException {
    Epoll.ensureAvailability();
    socket = Socket.newSocketDomainDgram();
    socket.bind(new DomainSocketAddress(name.replace('@', '\0')));
  }

  /** Every line so far. */
  public List<String> lines() throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
    for (int count; (count = socket.read(buffer.clear(), 0, buffer.capacity())) > 0; ) {
      UTF_8.decode(buffer.limit(count)).toString().lines().forEach(lines::add);
    }
    return List.copyOf(lines);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}

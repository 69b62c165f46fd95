package dev.joingate.proxy;

import dev.joingate.proxy.ConnectionState.Dialing;
import dev.joingate.proxy.ConnectionState.Direction;
import dev.joingate.proxy.ConnectionState.Relaying;
import io.netty.buffer.ByteBuf;
import io.netty.channel.unix.Socket;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes the body of one message of connections, in hand-over format 1. It is binary because
 * clients wait while it is written and read. A socket takes no bytes: it is the message's next.
 */
final class ConnectionWriter {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final DataOutputStream out = new DataOutputStream(bytes);
  private final List<Socket> sockets = new ArrayList<>();

  /** All of them were on the event loop with this number. */
  ConnectionWriter(int loop) throws IOException {
    out.writeInt(loop);
  }

  byte[] body() {
    return bytes.toByteArray();
  }

  List<Socket> sockets() {
    return sockets;
  }

  void write(ConnectionState connection) throws IOException {
    out.writeUTF(connection.listener());
    sockets.add(connection.client());
    byte[] address = connection.peer().getAddress().getAddress();
    out.writeByte(address.length);
    out.write(address);
    out.writeShort(connection.peer().getPort());
    out.writeLong(connection.age());
    out.writeBoolean(connection.phase() instanceof Relaying);
    if (connection.phase() instanceof Relaying relaying) {
      write(relaying);
    } else if (connection.phase() instanceof Dialing dialing) {
      write(dialing);
    }
  }

  private void write(Relaying relaying) throws IOException {
    write(relaying.server());
    write(relaying.toServer());
    write(relaying.toClient());
    out.writeBoolean(relaying.halfClosed());
    out.writeUTF(Objects.requireNonNullElse(relaying.cause(), ""));
    out.writeLong(relaying.brokenFor());
  }

  private void write(Dialing dialing) throws IOException {
    write(dialing.early());
    out.writeBoolean(dialing.headerDue());
    out.writeBoolean(dialing.replayable());
    out.writeBoolean(dialing.ended());
    out.writeInt(dialing.tried().size());
    for (String server : dialing.tried()) {
      out.writeUTF(server);
    }
    out.writeInt(dialing.attempts().size());
    for (ConnectionState.Server attempt : dialing.attempts()) {
      write(attempt);
    }
  }

  private void write(ConnectionState.Server server) throws IOException {
    out.writeUTF(server.id());
    sockets.add(server.socket());
    out.writeLong(server.age());
    out.writeInt(server.sent());
    out.writeLong(server.helloAge());
    out.writeBoolean(server.headerDue());
  }

  private void write(Direction direction) throws IOException {
    write(direction.unsent());
    out.writeLong(direction.bytes());
    out.writeBoolean(direction.inputEnded());
    out.writeBoolean(direction.sourceFailed());
    out.writeBoolean(direction.sinkFailed());
  }

  private void write(@Nullable ByteBuf buffer) throws IOException {
    out.writeInt(buffer == null ? 0 : buffer.readableBytes());
    if (buffer != null) {
      buffer.getBytes(buffer.readerIndex(), out, buffer.readableBytes());
    }
  }
}

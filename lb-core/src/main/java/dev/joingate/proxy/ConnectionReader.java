package dev.joingate.proxy;

import dev.joingate.proxy.ConnectionState.Dialing;
import dev.joingate.proxy.ConnectionState.Direction;
import dev.joingate.proxy.ConnectionState.Relaying;
import io.netty.buffer.ByteBuf;
import io.netty.channel.unix.Socket;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link ConnectionWriter} wrote. */
final class ConnectionReader {
  /** The number of the event loop that these connections were on. */
  final int loop;

  private final DataInputStream in;
  private final Iterator<Socket> sockets;
  private final Function<ByteBuffer, ByteBuf> hold;

  /** {@code hold} copies bytes to where they can wait. */
  ConnectionReader(byte[] body, List<Socket> sockets, Function<ByteBuffer, ByteBuf> hold)
      throws IOException {
    in = new DataInputStream(new ByteArrayInputStream(body));
    this.sockets = sockets.iterator();
    this.hold = hold;
    loop = in.readInt();
  }

  List<ConnectionState> readAll() throws IOException {
    List<ConnectionState> all = new ArrayList<>();
    while (in.available() > 0) {
      all.add(
          new ConnectionState(
              in.readUTF(),
              socket(),
              new InetSocketAddress(
                  InetAddress.getByAddress(bytes(in.readUnsignedByte())), in.readUnsignedShort()),
              in.readLong(),
              in.readBoolean() ? relaying() : dialing()));
    }
    if (sockets.hasNext()) {
      throw new IOException("it sent more sockets than its connections have");
    }
    return all;
  }

  private Relaying relaying() throws IOException {
    return new Relaying(
        server(), direction(), direction(), in.readBoolean(), cause(), in.readLong());
  }

  private Dialing dialing() throws IOException {
    ByteBuf early = buffer();
    boolean headerDue = in.readBoolean();
    boolean replayable = in.readBoolean();
    boolean ended = in.readBoolean();
    List<String> tried = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      tried.add(in.readUTF());
    }
    List<ConnectionState.Server> attempts = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      attempts.add(server());
    }
    return new Dialing(early, headerDue, replayable, ended, tried, attempts);
  }

  private ConnectionState.Server server() throws IOException {
    return new ConnectionState.Server(
        in.readUTF(), socket(), in.readLong(), in.readInt(), in.readLong(), in.readBoolean());
  }

  private Direction direction() throws IOException {
    return new Direction(
        buffer(), in.readLong(), in.readBoolean(), in.readBoolean(), in.readBoolean());
  }

  private @Nullable String cause() throws IOException {
    String cause = in.readUTF();
    return cause.isEmpty() ? null : cause;
  }

  private @Nullable ByteBuf buffer() throws IOException {
    int length = in.readInt();
    return length == 0 ? null : hold.apply(ByteBuffer.wrap(bytes(length)));
  }

  private byte[] bytes(int length) throws IOException {
    if (length < 0 || length > in.available()) {
      throw new IOException("it sent a connection that is cut short");
    }
    return in.readNBytes(length);
  }

  private Socket socket() throws IOException {
    if (!sockets.hasNext()) {
      throw new IOException("it sent a connection without its socket");
    }
    return sockets.next();
  }
}

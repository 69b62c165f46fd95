package dev.joingate.handover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.apiguardian.api.API.Status.INTERNAL;

import com.google.gson.Gson;
import dev.joingate.probes.Text;
import io.netty.channel.ChannelException;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.Socket;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apiguardian.api.API;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One end of the connection between a daemon and its successor. A message is a {@link Step}'s code
 * in one byte, the length of its body and the number of its sockets in four each, the body, and
 * then the sockets. One thread uses it; {@link #interrupt} is for any.
 */
@API(status = INTERNAL)
public final class HandOverSocket implements AutoCloseable {
  /** How long the other side may stall while clients wait. */
  public static final Duration PROMPTLY = Duration.ofSeconds(3);

  private static final Logger LOG = LoggerFactory.getLogger(HandOverSocket.class);
  private static final Gson JSON = new Gson();
  private static final int HEADER = 9;
  private static final int LONGEST_BODY = 64 << 20;
  private static final int BUFFER = 128 * 1024;

  private final Socket socket;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER);

  /** A message was begun and not finished, so nothing more can be said. */
  private boolean midMessage;

  /** What has arrived. Whoever takes it must close its sockets. */
  public static final class Message {
    public final Step step;
    public final byte[] body;
    public final List<Socket> sockets;

    private Message(Step step, byte[] body, List<Socket> sockets) {
      this.step = step;
      this.body = body;
      this.sockets = sockets;
    }

    public <T> T as(Class<T> type) throws IOException {
      try {
        return requireNonNull(JSON.fromJson(new String(body, UTF_8), type));
      } catch (RuntimeException e) {
        throw new IOException("its " + step + " makes no sense", e);
      }
    }
  }

  /** The other side has given up, and said why. */
  public static final class GaveUp extends IOException {
    private GaveUp(String why) {
      super(why);
    }
  }

  /**
   * The process at the other end, by the kernel's word.
   *
   * @param process 0 if it is in another PID namespace
   */
  public record Peer(int process, int user) {
    // From <sys/socket.h>, the same on x86-64 and arm64.
    private static final int SOL_SOCKET = 1;
    private static final int SO_PEERCRED = 17;

    static Peer of(Socket socket) throws IOException {
      ByteBuffer credentials = ByteBuffer.allocate(12).order(ByteOrder.nativeOrder());
      socket.getRawOpt(SOL_SOCKET, SO_PEERCRED, credentials);
      return new Peer(credentials.getInt(0), credentials.getInt(4));
    }
  }

  HandOverSocket(Socket socket) {
    this.socket = socket;
  }

  /** Connects to the {@link HandOverListener} in this folder. */
  public static HandOverSocket connect(Path directory) throws IOException {
    Socket socket = newSocket();
    try {
      SocketPaths.use(
          directory,
          HandOverListener.NAME,
          at -> socket.connect(new DomainSocketAddress(at.toString())));
      return new HandOverSocket(socket);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  static Socket newSocket() throws IOException {
    Epoll.ensureAvailability();
    try {
      return Socket.newSocketDomain();
    } catch (ChannelException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  public Peer peer() throws IOException {
    return Peer.of(socket);
  }

  public void send(Step step) throws IOException {
    send(step, new byte[0], List.of());
  }

  public void sendJson(Step step, Object body, List<Socket> sockets) throws IOException {
    send(step, JSON.toJson(body).getBytes(UTF_8), sockets);
  }

  /** The sockets stay open here too. */
  public void send(Step step, byte[] body, List<Socket> sockets) throws IOException {
    LOG.debug("sending {}", step);
    Patience patience = new Patience(PROMPTLY);
    midMessage = true;
    buffer.clear().put((byte) step.code).putInt(body.length).putInt(sockets.size());
    try {
      int taken = 0;
      do {
        int count = Math.min(buffer.remaining(), body.length - taken);
        buffer.put(body, taken, count);
        taken += count;
        flush(patience);
      } while (taken < body.length);
      for (Socket each : sockets) {
        while (socket.sendFd(each.intValue()) < 0) {
          patience.pause();
        }
        patience.progressed();
      }
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      throw whyClosed(e);
    }
    midMessage = false;
  }

  /** The next message, which must be one of these. */
  public Message expect(Duration limit, Step... steps) throws IOException {
    Message message = receive(new Patience(limit));
    if (message.step == Step.FAILED) {
      throw new GaveUp(Text.printable(new String(message.body, UTF_8), 1500));
    }
    if (!Arrays.asList(steps).contains(message.step)) {
      ReceivedSockets.closeAll(message.sockets);
      throw new IOException("it sent " + message.step + " in place of " + steps[0]);
    }
    LOG.debug("received {}", message.step);
    return message;
  }

  /**
   * Waits for a message with no body that both sides must agree on. If this throws, the other side
   * can never send it: the kernel fails a write to a Unix socket whose reader has shut it down, and
   * still delivers one that came before.
   */
  public void expectOrRuleOut(Duration limit, Step step) throws IOException {
    try {
      expect(limit, step);
    } catch (InterruptedIOException late) {
      socket.shutdown(true, false);
      try {
        expect(Duration.ZERO, step);
      } catch (EOFException none) {
        throw late;
      }
    }
  }

  /** Returns when the other side has closed its end, or this thread is interrupted. */
  public void awaitEnd() {
    try {
      receive(new Patience(Duration.ofDays(1)));
    } catch (IOException ended) {
      LOG.trace("the other side is done", ended);
    }
  }

  /** Tells the other side why, if that can still be done, and closes. */
  public void giveUp(String why) {
    try {
      if (!midMessage && socket.isOpen()) {
        byte[] text = Text.printable(why, 1500).getBytes(UTF_8);
        buffer.clear().put((byte) Step.FAILED.code).putInt(text.length).putInt(0).put(text);
        flush(new Patience(Duration.ZERO));
      }
    } catch (IOException e) {
      LOG.trace("the other side will only see the end", e);
    }
    close();
  }

  /** Makes both sides' waits end. What was sent before still arrives. */
  public synchronized void interrupt() {
    try {
      socket.shutdown();
    } catch (IOException e) {
      LOG.trace("it is closed already", e);
    }
  }

  @Override
  public synchronized void close() {
    ReceivedSockets.closeAll(List.of(socket));
  }

  private IOException whyClosed(IOException failedWrite) {
    try {
      expect(Duration.ZERO, Step.FAILED);
    } catch (GaveUp reason) {
      return reason;
    } catch (EOFException ended) {
      return ended;
    } catch (IOException e) {
      failedWrite.addSuppressed(e);
    }
    return failedWrite;
  }

  private void flush(Patience patience) throws IOException {
    for (int at = 0; at < buffer.position(); ) {
      int count = socket.send(buffer, at, buffer.position());
      at += count;
      waitUnless(count > 0, patience);
    }
    buffer.clear();
  }

  private Message receive(Patience patience) throws IOException {
    ByteBuffer header = ByteBuffer.wrap(read(HEADER, patience));
    int code = header.get();
    int length = header.getInt();
    int count = header.getInt();
    Step step = null;
    for (Step known : Step.values()) {
      step = known.code == code ? known : step;
    }
    if (step == null || length < 0 || length > LONGEST_BODY) {
      throw new IOException("it sent something that is not part of a hand-over");
    }
    byte[] body = read(length, patience);
    List<Socket> sockets = new ArrayList<>();
    try {
      while (sockets.size() < count) {
        int descriptor = socket.recvFd();
        if (descriptor < 0) {
          throw ended();
        }
        if (descriptor > 0) {
          sockets.add(new Socket(descriptor));
        }
        waitUnless(descriptor > 0, patience);
      }
    } catch (IOException e) {
      ReceivedSockets.closeAll(sockets);
      throw e;
    }
    return new Message(step, body, sockets);
  }

  /** Never more than asked for: the bytes that follow may carry sockets. */
  private byte[] read(int length, Patience patience) throws IOException {
    byte[] bytes = new byte[length];
    for (int at = 0; at < length; ) {
      int count;
      try {
        count = socket.recv(buffer, 0, Math.min(BUFFER, length - at));
      } catch (IOException reset) {
        throw (IOException) ended().initCause(reset);
      }
      if (count < 0) {
        throw ended();
      }
      buffer.clear().get(bytes, at, count);
      at += count;
      waitUnless(count > 0, patience);
    }
    return bytes;
  }

  private static EOFException ended() {
    return new EOFException("it ended, or broke the hand-over off");
  }

  private static void waitUnless(boolean progress, Patience patience) throws IOException {
    if (progress) {
      patience.progressed();
    } else {
      patience.pause();
    }
  }
}

package dev.joingate.proxy;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * A client of an {@link EchoServer} that writes as fast as it may and reads more slowly, so that
 * the relay always holds bytes in both directions. It checks every byte that comes back.
 */
public final class EchoStream implements AutoCloseable {
  private static final int BLOCK = 8192;

  private final Socket socket = new Socket();
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong received = new AtomicLong();
  private final Future<Boolean> writer;
  private final Future<Ending> reader;
  private volatile boolean finishing;

  /** How a stream ended. */
  public enum Ending {
    WHOLE,
    /** Its client was given an error. */
    RESET,
    /** It looked complete, and was not. */
    SHORT,
    /** Bytes were lost or doubled in the middle. */
    WRONG
  }

  public EchoStream(InetSocketAddress relay) throws IOException {
    socket.setReceiveBufferSize(16 * 1024);
    socket.setSendBufferSize(16 * 1024);
    socket.setSoTimeout(2 * Wire.PATIENCE_MILLIS);
    socket.connect(relay);
    writer = Rig.meanwhile(this::write);
    reader = Rig.meanwhile(this::read);
  }

  /** Returns once more bytes have come back than at the call. */
  public void awaitProgress() {
    long before = received.get();
    Rig.until(() -> received.get() > before || reader.isDone());
  }

  /** Stops writing, and reads the rest at full speed. */
  public Ending finish() throws ExecutionException, InterruptedException {
    finishing = true;
    Ending ending = reader.get();
    // The kernel reports a reset once, to whichever of the two asks first.
    return ending == Ending.SHORT && !writer.get() ? Ending.RESET : ending;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  /** No shift by less than gigabytes maps it onto itself. */
  private static byte at(long offset) {
    return (byte) (offset * 0x9E3779B97F4A7C15L >>> 56);
  }

  /** False if it was told of a reset. */
  private boolean write() {
    byte[] block = new byte[BLOCK];
    try {
      while (!finishing) {
        for (int i = 0; i < BLOCK; i++) {
          block[i] = at(sent.get() + i);
        }
        sent.addAndGet(BLOCK);
        socket.getOutputStream().write(block);
      }
      socket.shutdownOutput();
      return true;
    } catch (IOException e) {
      return !String.valueOf(e.getMessage()).contains("reset");
    }
  }

  private Ending read() throws IOException {
    byte[] block = new byte[BLOCK];
    try {
      for (int count; (count = socket.getInputStream().read(block)) >= 0; ) {
        long start = received.getAndAdd(count);
        for (int i = 0; i < count; i++) {
          if (block[i] != at(start + i)) {
            return Ending.WRONG;
          }
        }
        if (!finishing) {
          LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
      }
    } catch (SocketException reset) {
      return Ending.RESET;
    }
    return finishing && received.get() == sent.get() ? Ending.WHOLE : Ending.SHORT;
  }
}

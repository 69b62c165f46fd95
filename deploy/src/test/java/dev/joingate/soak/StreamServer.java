package dev.joingate.soak;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A machine's end of the streams. It answers a header with its number, and then plays its part. */
final class StreamServer {
  private final int number;
  private final InetSocketAddress address;
  private final Streams streams;
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private volatile CompletableFuture<Void> thawed = CompletableFuture.completedFuture(null);
  private @Nullable ServerSocket listener;
  private CompletableFuture<Void> accepting = CompletableFuture.completedFuture(null);

  StreamServer(int number, InetSocketAddress address, Streams streams) {
    this.number = number;
    this.address = address;
    this.streams = streams;
  }

  void start() {
    try {
      ServerSocket bound = new ServerSocket();
      bound.setReuseAddress(true);
      bound.bind(address, 512);
      listener = bound;
      accepting = CompletableFuture.runAsync(() -> accept(bound), streams.threads);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Closes the port and resets every connection. */
  void crash() {
    try {
      requireNonNull(listener).close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    accepting.join();
    open.forEach(Exchange::reset);
  }

  /** Leaves new connections unanswered. */
  void freeze() {
    thawed = new CompletableFuture<>();
  }

  void thaw() {
    thawed.complete(null);
  }

  private void accept(ServerSocket bound) {
    try {
      while (true) {
        Socket socket = bound.accept();
        open.add(socket);
        streams.threads.execute(() -> serve(socket));
      }
    } catch (IOException closed) {
      // By a crash.
    }
  }

  private void serve(Socket socket) {
    try (socket) {
      thawed.join();
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(Exchange.STALL_MILLIS);
      Exchange exchange = streams.exchange(Plan.read(socket.getInputStream()).seed(), number);
      if (exchange != null) {
        try {
          socket.getOutputStream().write(number);
        } finally {
          exchange.asServer(socket);
        }
      }
    } catch (IOException gone) {
      // A hedge that lost, or a stream whose client will report it.
    } finally {
      open.remove(socket);
    }
  }
}

package dev.joingate.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apiguardian.api.API.Status.INTERNAL;

import com.google.gson.JsonParseException;
import dev.joingate.handover.SocketPaths;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apiguardian.api.API;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Unix socket in the state folder, through which everything that changes state goes. Its file
 * mode is the access control. A connection carries one order and one answer.
 */
public final class CommandSocket implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CommandSocket.class);
  private static final String NAME = "joingate.sock";
  private static final String DRAFT = "joingate.new";
  private static final int LONGEST_MESSAGE = 64 * 1024;
  private static final long PATIENCE_SECONDS = 30;
  private static final long UPGRADE_SECONDS = 120;

  private final Path file;
  private final ServerSocketChannel server;
  private final Object fileKey;
  private final AtomicInteger unanswered = new AtomicInteger();

  private interface Use {
    void at(UnixDomainSocketAddress address) throws IOException;
  }

  /** The caller must hold the folder's lock, since a socket file that is there is replaced. */
  public CommandSocket(Path directory, Function<Order, Answer> orders, Executor threads)
      throws IOException {
    file = in(directory);
    // Renamed into place, so that a command never finds none while one daemon replaces another.
    Path draft = directory.resolve(DRAFT);
    Files.deleteIfExists(draft);
    ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    server = channel;
    try {
      SocketPaths.use(directory, DRAFT, at -> channel.bind(UnixDomainSocketAddress.of(at)));
      Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-------"));
      fileKey = keyOf(draft);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
    threads.execute(() -> accept(orders, threads));
  }

  public static Path in(Path directory) {
    return directory.resolve(NAME);
  }

  /** A daemon took the connection, and so may have carried the order out, but did not answer. */
  public static final class NoAnswer extends IOException {
    private NoAnswer(String message, IOException cause) {
      super(message, cause);
    }
  }

  /**
   * Sends an order to the daemon whose state is in this folder.
   *
   * @throws AccessDeniedException if this user may not connect
   * @throws NoAnswer for any failure after that
   */
  public static Answer send(Path directory, Order order) throws IOException {
    try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      try {
        address(directory, channel::connect);
      } catch (BindException e) {
        // Java's type for EACCES on any socket call.
        throw new AccessDeniedException(in(directory).toString());
      }
      long patience = order.verb() == Order.Verb.UPGRADE ? UPGRADE_SECONDS : PATIENCE_SECONDS;
      CompletableFuture<Void> deadline = closeLater(channel, patience);
      try {
        write(channel, order);
        return read(channel, Answer.class);
      } catch (ClosedChannelException e) {
        throw new NoAnswer("no answer within " + patience + " s", e);
      } catch (IOException e) {
        throw new NoAnswer(String.valueOf(e.getMessage()), e);
      } finally {
        deadline.cancel(false);
      }
    }
  }

  /** Whether a daemon has the socket in this folder open, even one that does not answer. */
  @API(status = INTERNAL)
  public static boolean isListening(Path directory) {
    try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      channel.configureBlocking(false);
      address(directory, channel::connect);
      return true;
    } catch (ConnectException refused) {
      return false;
    } catch (IOException e) {
      return Files.exists(in(directory));
    }
  }

  /** Whether an order has come and has not had its answer yet. */
  @API(status = INTERNAL)
  public boolean isAnswering() {
    return unanswered.get() > 0;
  }

  @Override
  public void close() {
    try {
      try (server) {
        // Unless a successor has put its own there. While this one is open, none has its key.
        if (server.isOpen() && keyOf(file).equals(fileKey)) {
          Files.delete(file);
        }
      }
    } catch (IOException e) {
      LOG.debug("cannot remove {}", file, e);
    }
  }

  private void accept(Function<Order, Answer> orders, Executor threads) {
    while (server.isOpen()) {
      try {
        SocketChannel client = server.accept();
        unanswered.incrementAndGet();
        threads.execute(() -> serve(client, orders));
      } catch (IOException e) {
        // Out of descriptors, the client stays queued; trying again at once would spin.
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
  }

  private void serve(SocketChannel client, Function<Order, Answer> orders) {
    CompletableFuture<Void> deadline = closeLater(client, UPGRADE_SECONDS);
    try (client) {
      Order order = read(client, Order.class);
      String unknown = "the running daemon does not know this command; restart it after an upgrade";
      write(client, order.verb() == null ? Answer.of(2, unknown) : orders.apply(order));
    } catch (IOException e) {
      LOG.debug("a command was cut short", e);
    } finally {
      unanswered.decrementAndGet();
      deadline.cancel(false);
    }
  }

  private static Object keyOf(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
        .fileKey();
  }

  private static void write(SocketChannel channel, Object message) throws IOException {
    Channels.newOutputStream(channel).write((Json.LINE.toJson(message) + "\n").getBytes(UTF_8));
    channel.shutdownOutput();
  }

  private static <T> T read(SocketChannel channel, Class<T> type) throws IOException {
    String text = new String(Channels.newInputStream(channel).readNBytes(LONGEST_MESSAGE), UTF_8);
    try {
      T message = Json.LINE.fromJson(text, type);
      if (message == null) {
        throw new IOException("the connection was closed");
      }
      return message;
    } catch (JsonParseException e) {
      throw new IOException("the message makes no sense", e);
    }
  }

  /** Blocking channels have no timeouts of their own. */
  @SuppressWarnings("FutureReturnValueIgnored") // The returned future controls the timer.
  private static CompletableFuture<Void> closeLater(SocketChannel channel, long seconds) {
    CompletableFuture<Void> deadline = new CompletableFuture<>();
    deadline
        .orTimeout(seconds, TimeUnit.SECONDS)
        .whenComplete(
            (none, cause) -> {
              try {
                channel.close();
              } catch (IOException e) {
                LOG.debug("cannot close a command's connection", e);
              }
            });
    return deadline;
  }

  private static void address(Path directory, Use use) throws IOException {
    SocketPaths.use(directory, NAME, at -> use.at(UnixDomainSocketAddress.of(at)));
  }
}

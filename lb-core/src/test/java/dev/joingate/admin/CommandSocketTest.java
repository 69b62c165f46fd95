package dev.joingate.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class CommandSocketTest {
  private static final Order DRAIN = new Order(Order.Verb.DRAIN, "m1", 5L, true, 0);

  @TempDir Path dir;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Order> received = new CopyOnWriteArrayList<>();
  private CommandSocket socket;

  @BeforeEach
  void listenInPlaceOfACrashedDaemon() throws IOException {
    Files.createFile(CommandSocket.in(dir));
    socket =
        new CommandSocket(
            dir,
            order -> {
              received.add(order);
              return Answer.of(0, "done");
            },
            threads);
  }

  @AfterEach
  void close() {
    socket.close();
    threads.shutdownNow();
    assertThat(CommandSocket.in(dir)).doesNotExist();
  }

  @Test
  void carriesAnOrderWhileAnotherClientSaysNothing() throws IOException {
    try (SocketChannel silent = connect()) {
      assertThat(CommandSocket.send(dir, DRAIN)).isEqualTo(Answer.of(0, "done"));
      assertThat(silent.isConnected()).isTrue();
    }
    assertThat(received).containsExactly(DRAIN);
  }

  @Test
  void tellsANewerCommandLineThatItDoesNotKnowAnOrder() throws IOException {
    assertThat(exchange("{\"verb\": \"FROM_THE_FUTURE\"}")).contains("\"exit\":2", "restart it");
    assertThat(received).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "drain m1", "[]", "{\"verb\": \"DRAIN\""})
  void carriesOutNothingThatIsNotAWholeOrder(String text) throws IOException {
    assertThat(exchange(text)).isEmpty();

    CommandSocket.send(dir, DRAIN);
    assertThat(received).containsExactly(DRAIN);
  }

  private SocketChannel connect() throws IOException {
    return SocketChannel.open(UnixDomainSocketAddress.of(CommandSocket.in(dir)));
  }

  private String exchange(String text) throws IOException {
    try (SocketChannel channel = connect()) {
      channel.write(UTF_8.encode(text));
      channel.shutdownOutput();
      return new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
    }
  }
}

package dev.joingate.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joingate.config.Listener;
import dev.joingate.config.Network;
import dev.joingate.config.Settings;
import dev.joingate.handover.HandOverListener;
import dev.joingate.handover.HandOverSocket;
import dev.joingate.handover.Step;
import dev.joingate.monitor.Loop;
import dev.joingate.proxy.EchoStream.Ending;
import dev.joingate.routing.Route;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Connections that move from one relay to another through a real Unix socket. */
@ExtendWith(LeakCheck.class)
final class MoveConnectionsTest {
  private static final Duration PATIENCE = Duration.ofMillis(Wire.PATIENCE_MILLIS);
  private static final InetAddress BALANCER = Wire.address("127.0.8.1");
  private static final Settings.Relaying SETTINGS =
      Rig.settings(1000, 500, List.of(new Network(BALANCER, 32)));

  @RegisterExtension final Rig rig = new Rig();
  private @TempDir Path dir;

  @BeforeEach
  void configure() throws BindFailure {
    rig.configure(SETTINGS);
  }

  @Test
  void aHundredHandOversLoseNoByteAndLeakNoDescriptor() throws Exception {
    handOver();
    int descriptors = Descriptors.count();
    try (EchoServer echo = new EchoServer(rig.host, 0)) {
      rig.gate.route(new Route("echo", echo.address(), true, rig.gate.now(), Loop.NEVER));
      List<EchoStream> saturated = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        saturated.add(rig.closeLater(new EchoStream(rig.front)));
        saturated.get(i).awaitProgress();
      }
      Backend server = rig.loneServer();
      List<Unfinished> waiting =
          List.of(
              stalled(server),
              halfClosedByClient(server),
              halfClosedByServer(server),
              inItsHello(server),
              awaitingItsAnswer(server),
              inItsHeader(server));
      rig.awaitClients(10);

      for (int round = 0; round < 100; round++) {
        assertThat(handOver()).isEqualTo(10);
        saturated.get(round % 4).awaitProgress();
      }

      for (Unfinished connection : waiting) {
        connection.finish();
      }
      for (EchoStream stream : saturated) {
        assertThat(stream.finish()).isEqualTo(Ending.WHOLE);
        stream.close();
      }
    }
    // The server's port is all that is left.
    Rig.until(() -> Descriptors.count() <= descriptors + 1);
  }

  @Test
  void aHelloThatWasHandedOverIsStillReplayedAndNotToTheServerThatFailedIt() throws Exception {
    Backend first = rig.server("first");
    Backend second = rig.server("second");
    Backend third = rig.server("third");
    rig.gate.route(first.preferred(), second.late());
    Wire client = rig.connect().send(Hellos.SMALL);
    first.accept().expect(Hellos.SMALL).reset();
    Wire atSecond = second.accept().expect(Hellos.SMALL);

    handOver();
    rig.gate.route(first.preferred(), second.late(), third.late());
    atSecond.reset();

    third.accept().expect(Hellos.SMALL).send("answer");
    client.expect("answer");
  }

  @Test
  void aClientThatWaitsForAServerGoesOnWaiting() throws Exception {
    rig.gate.hold();
    Wire client = rig.connect().send(Hellos.SMALL);
    Rig.until(() -> rig.proxy.buffered() == Hellos.SMALL.length);

    handOver();

    rig.loneServer().accept().expect(Hellos.SMALL).send("answer");
    client.expect("answer");
  }

  @Test
  void aDeadlineRunsOnFromWhereItWas() throws Exception {
    Backend server = rig.loneServer();
    Wire silent = rig.connect();
    server.accept();
    rig.awaitClients(1);
    rig.pass(Duration.ofSeconds(29));

    handOver();
    rig.pass(Duration.ofSeconds(1));
    assertThat(rig.proxy.connections()).isOne();
    rig.pass(Rig.INSTANT);

    silent.expectEnd();
  }

  @Test
  void aSuccessorThatHangsWithTheSocketsKeepsNoConnectionFromEnding() throws Exception {
    Backend server = rig.loneServer();
    Wire client = rig.connect().send("x");
    Wire atServer = server.accept().expect("x");
    rig.pass(Duration.ofSeconds(1));
    Wire other = rig.connect().send("y");
    server.accept().expect("y");

    try (Pair pair = new Pair()) {
      pair.transfer();
      pair.export.end(RelayExport.Outcome.CARRY_ON);

      client.talkTo(atServer);
      rig.proxy.close(Listener.API, server.id, 1, "drained", false);
      client.expectEnd();
      rig.proxy.close(Listener.API, server.id, 1, "foreign-cluster", true);
      other.expectReset();
    }
  }

  @Test
  void aConfirmationThatComesTooLateCannotBeSent() throws Exception {
    try (Pair pair = new Pair()) {
      assertThatThrownBy(() -> pair.old.expectOrRuleOut(Duration.ZERO, Step.CONFIRM))
          .isInstanceOf(SocketTimeoutException.class);

      assertThatThrownBy(() -> pair.successor.send(Step.CONFIRM)).isInstanceOf(IOException.class);
    }
  }

  @Test
  void theConnectionsOfFormatOneAreRead() throws Exception {
    byte[] body;
    try (InputStream sample = getClass().getResourceAsStream("hand-over-format-1.hex")) {
      String text = new String(requireNonNull(sample).readAllBytes(), UTF_8);
      body = HexFormat.of().parseHex(text.replaceAll("#.*|\\s", ""));
    }
    io.netty.channel.unix.Socket socket = io.netty.channel.unix.Socket.newSocketStream();
    rig.closeLater((AutoCloseable) socket::close);

    List<ConnectionState> read =
        new ConnectionReader(body, Collections.nCopies(4, socket), Unpooled::wrappedBuffer)
            .readAll();

    ConnectionState.Server server = new ConnectionState.Server("m1", socket, 6, 2, 5, false);
    InetSocketAddress peer = new InetSocketAddress(Wire.address("192.0.2.9"), 4711);
    ByteBuf bytes = Unpooled.wrappedBuffer(Wire.bytes("hi"));
    assertThat(read)
        .containsExactly(
            new ConnectionState(
                "api",
                socket,
                peer,
                7,
                new ConnectionState.Relaying(
                    server,
                    new ConnectionState.Direction(null, 3, true, false, false),
                    new ConnectionState.Direction(bytes, 4, false, false, false),
                    true,
                    "client-closed",
                    ConnectionState.NEVER)),
            new ConnectionState(
                "api",
                socket,
                peer,
                7,
                new ConnectionState.Dialing(
                    bytes, false, true, false, List.of("m1"), List.of(server))));
    ConnectionWriter writer = new ConnectionWriter(1);
    for (ConnectionState one : read) {
      writer.write(one);
    }
    assertThat(writer.body()).isEqualTo(body);
  }

  /** What is left to do on a connection, to show that nothing of it was lost. */
  private interface Unfinished {
    void finish() throws Exception;
  }

  private Unfinished stalled(Backend server) throws IOException {
    byte[] much = new byte[3 << 20];
    new Random(1).nextBytes(much);
    Wire client = rig.connectNarrow().send("x");
    Wire atServer = server.accept().expect("x");
    Future<Wire> sending = Rig.meanwhile(() -> atServer.send(much).halfClose());
    return () -> {
      client.expect(much).expectEnd().close();
      sending.get().expectEnd().close();
    };
  }

  private Unfinished halfClosedByClient(Backend server) throws IOException {
    Wire client = rig.connect().send("question").halfClose();
    Wire atServer = server.accept().expect("question").expectEnd();
    return () -> {
      atServer.send("answer").close();
      client.expect("answer").expectEnd().close();
    };
  }

  private Unfinished halfClosedByServer(Backend server) throws IOException {
    Wire client = rig.connect().send("x");
    Wire atServer = server.accept().expect("x").halfClose();
    client.expectEnd();
    return () -> {
      client.send("last words").close();
      atServer.expect("last words").expectEnd().close();
    };
  }

  private Unfinished inItsHello(Backend server) throws IOException {
    byte[] start = Arrays.copyOf(Hellos.SMALL, 20);
    byte[] rest = Arrays.copyOfRange(Hellos.SMALL, 20, Hellos.SMALL.length);
    Wire client = rig.connect().send(start);
    Wire atServer = server.accept().expect(start);
    return () -> {
      client.send(rest);
      answer(atServer.expect(rest), client);
    };
  }

  private Unfinished awaitingItsAnswer(Backend server) throws IOException {
    Wire client = rig.connect().send(Hellos.SMALL);
    Wire atServer = server.accept().expect(Hellos.SMALL);
    return () -> answer(atServer, client);
  }

  private Unfinished inItsHeader(Backend server) throws IOException {
    byte[] header = Headers.v1(new InetSocketAddress(Wire.address("192.0.2.1"), 4711));
    Wire client = rig.connectFrom(BALANCER).send(Arrays.copyOf(header, 9));
    return () -> {
      client.send(Arrays.copyOfRange(header, 9, header.length)).send(Hellos.SMALL);
      answer(server.accept().expect(Hellos.SMALL), client);
    };
  }

  private static void answer(Wire atServer, Wire client) throws IOException {
    atServer.send("answer").halfClose();
    client.expect("answer").expectEnd().close();
    atServer.expectEnd().close();
  }

  /** Replaces the rig's relay, and gives the number of connections that moved. */
  private int handOver() throws Exception {
    try (Pair pair = new Pair()) {
      int count = pair.transfer();
      pair.imported.start(List.of(new Listener(Listener.API, rig.front, 0)));
      pair.next.ping().join();
      pair.export.end(RelayExport.Outcome.RELEASE);
      assertThat(rig.proxy.connections()).isZero();
      assertThat(rig.proxy.buffered()).isZero();
      Proxy old = rig.proxy;
      rig.proxy = pair.next;
      pair.next = old;
      return count;
    }
  }

  /** The rig's relay and a new one, connected. Closing it closes the one that the rig has not. */
  private final class Pair implements AutoCloseable {
    final HandOverSocket old;
    final HandOverSocket successor;
    final RelayExport export = new RelayExport(List.of(rig.proxy));
    Proxy next = new Proxy(rig.gate, SETTINGS, 2, Long.MAX_VALUE);
    final RelayImport imported = new RelayImport(next);

    Pair() throws IOException {
      try (HandOverListener listener = new HandOverListener(dir)) {
        successor = HandOverSocket.connect(dir);
        old = listener.accept(PATIENCE);
      }
    }

    int transfer() throws Exception {
      Future<Integer> received = Rig.meanwhile(() -> imported.receiveFrom(successor, PATIENCE));
      export.pause();
      int sent = export.sendTo(old);
      assertThat(received.get()).isEqualTo(sent);
      return sent;
    }

    @Override
    public void close() {
      export.close();
      imported.close();
      next.close();
      old.close();
      successor.close();
    }
  }
}

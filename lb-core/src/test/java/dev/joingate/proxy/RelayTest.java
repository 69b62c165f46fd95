package dev.joingate.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joingate.config.Listener;
import dev.joingate.config.Settings;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LeakCheck.class)
class RelayTest {
  private static final Duration HALF_A_MINUTE = Duration.ofSeconds(30);

  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @CsvSource({"127.0.0.1, ::1", "::1, 127.0.0.1"})
  void echoesEveryByteToASlowReaderThatHasHalfClosed(String front, String back) throws Exception {
    rig.front = Rig.freePort(Wire.address(front));
    rig.configure(Rig.DEFAULTS);
    Backend backend = rig.server("a", Wire.address(back));
    rig.gate.route(backend.preferred());
    byte[] data = noise(16 << 20);
    Wire client = rig.connectNarrow();
    Wire server = backend.accept();
    Future<Wire> sent = Rig.meanwhile(() -> client.send(data).halfClose());
    Future<Wire> echoed =
        Rig.meanwhile(
            () -> {
              server.socket.getInputStream().transferTo(server.socket.getOutputStream());
              return server.halfClose();
            });

    Rig.until(() -> rig.proxy.buffered() > 0);

    assertThat(sum(client.socket.getInputStream().readAllBytes())).isEqualTo(sum(data));
    sent.get();
    echoed.get();
    rig.awaitClients(0);
    Traffic.Tally tally = rig.traffic().tally("a");
    assertThat(List.of(tally.bytesToServer(), tally.bytesToClient())).containsOnly(16L << 20);
    assertThat(tally.served()).isOne();
  }

  /** Large transfers are spliced, through a pipe that an event loop's connections share. */
  @Test
  void largeTransfersSideBySideKeepTheirOwnBytesThoughOneClientResets() throws Exception {
    Backend backend = rig.loneServer();
    Map<Future<String>, String> expected = new HashMap<>();
    for (int stream = 0; stream < 8; stream++) {
      byte[] data = noise((4 << 20) + stream);
      Wire client = stream % 3 == 0 ? rig.connectNarrow() : rig.connect();
      Wire server = backend.accept();
      client.talkTo(server);
      Rig.meanwhile(() -> server.send(data).halfClose());
      if (stream == 3) {
        client.expect(Arrays.copyOf(data, 1 << 20)).reset();
      } else {
        expected.put(
            Rig.meanwhile(() -> sum(client.socket.getInputStream().readAllBytes())), sum(data));
      }
    }

    for (Map.Entry<Future<String>, String> stream : expected.entrySet()) {
      assertThat(stream.getKey().get()).isEqualTo(stream.getValue());
    }
  }

  @Test
  void aServerThatHasHalfClosedStillGetsEveryByte() throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connect();
    Wire server = backend.accept().send("go on").halfClose();
    client.expect("go on").expectEnd();
    byte[] data = noise(16 << 20);
    Future<Wire> sent = Rig.meanwhile(() -> client.send(data).halfClose());

    Rig.until(() -> rig.proxy.buffered() > 0);

    assertThat(sum(server.socket.getInputStream().readAllBytes())).isEqualTo(sum(data));
    sent.get();
    rig.awaitLogged("cause=server-closed");
  }

  @Test
  void aClientThatSendsNothingAndHalfClosesGetsItsAnswer() throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connect().halfClose();

    backend.accept().expectEnd().send("answer").close();

    client.expect("answer").expectEnd();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deliversDataThatAResetFollows(boolean fromServer) throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connect();
    Wire server = backend.accept();
    client.talkTo(server);

    (fromServer ? server : client).send("last words").reset();

    (fromServer ? client : server).expect("last words").expectClosed();
    rig.awaitLogged(fromServer ? "cause=server-reset" : "cause=client-reset");
  }

  /** A descriptor that is closed and reused within one batch gets its predecessor's events. */
  @Test
  void anEndThatWasAnnouncedInErrorHoldsNoLaterBytesBack() throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connect();
    Wire server = backend.accept();
    client.talkTo(server);
    Socket toServer = Descriptors.facing(server);

    rig.proxy
        .onEveryLoop(
            worker -> {
              for (Connection one : worker.connections()) {
                assertThatNoException().isThrownBy(() -> client.send("more"));
                one.client.onEvent(EpollIoOps.EPOLLRDHUP.value());
              }
            })
        .join();

    server.expect("more");
    rig.settle();
    assertThat(toServer.getIntOpt(6, 3)).as("TCP_CORK").isZero();
  }

  /** An HTTP/2 client acknowledges what it reads, even to a server that has finished and gone. */
  @Test
  void aSlowReaderThatKeepsTalkingGetsAllThatADepartedServerSent() throws Exception {
    byte[] data = noise(48 << 10);
    Wire client = clientOfDepartedServer(data);

    for (int at = 0; at < data.length; at += 1024) {
      if (at < data.length / 2) {
        client.send("ack");
        rig.settle();
      }
      client.expect(Arrays.copyOfRange(data, at, at + 1024));
    }

    client.expectClosed();
    rig.awaitClients(0);
  }

  @Test
  void lastWordsThatNobodyReadsAreDroppedAfterHalfAMinute() throws Exception {
    Wire client = clientOfDepartedServer(noise(48 << 10));

    Rig.until(
        () -> {
          rig.pass(HALF_A_MINUTE);
          return rig.proxy.connections() == 0;
        });

    assertThatThrownBy(client.socket.getInputStream()::readAllBytes).hasMessageContaining("reset");
    rig.awaitLogged("cause=server-reset");
  }

  @Test
  void theKernelQueuesLittleForAClientThatDoesNotRead() throws Exception {
    Backend backend = rig.loneServer();
    rig.connect();
    Wire server = backend.accept();
    Rig.meanwhile(() -> server.send(noise(16 << 20)));

    long[] before = {-1};
    Rig.until(
        () -> {
          long earlier = before[0];
          rig.settle();
          before[0] = rig.traffic().tally("lone").bytesToClient();
          return rig.proxy.buffered() > 0 && before[0] == earlier;
        });

    assertThat(before[0]).isLessThan(1 << 20);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closesAConnectionThatNeverCarriedAByte(boolean halfClosed) throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connect();
    Wire server = backend.accept();
    if (halfClosed) {
      client.halfClose();
      server.expectEnd();
    }

    rig.pass(HALF_A_MINUTE);
    assertThat(rig.proxy.connections()).isOne();
    rig.pass(Rig.INSTANT);

    client.expectEnd();
    server.expectEnd();
    rig.awaitLogged("cause=no-first-byte");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keepsSilentAndOneWayStreams(boolean serverSpeaks) throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connect();
    Wire server = backend.accept();

    for (int day = 0; day < 3; day++) {
      (serverSpeaks ? server : client).send("line");
      (serverSpeaks ? client : server).expect("line");
      rig.pass(Duration.ofDays(1));
    }

    client.talkTo(server);
  }

  @Test
  void theKernelQueuesLittleForAClientUntilItHasProvedThatItReads() throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connectNarrow();
    Wire server = backend.accept();
    client.talkTo(server);
    Socket relays = Descriptors.facing(client);
    assertThat(relays.getIntOpt(6, 25)).as("TCP_NOTSENT_LOWAT").isEqualTo(128 * 1024);

    // Only bytes that had to wait count, so the client reads no burst before some of it does.
    byte[] burst = new byte[1024 * 1024];
    for (int bursts = 0; bursts < 2000 && relays.getIntOpt(6, 25) != 0; bursts++) {
      Future<Wire> sent = Rig.meanwhile(() -> server.send(burst));
      Rig.until(() -> rig.proxy.buffered() > 0 || relays.getIntOpt(6, 25) == 0);
      client.expect(burst);
      sent.get();
    }

    assertThat(relays.getIntOpt(6, 25)).as("TCP_NOTSENT_LOWAT").isZero();
  }

  @Test
  void bothSocketsReapDeadPeersByKeepalive() throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connect();
    Wire server = backend.accept();
    client.talkTo(server);

    rig.proxy.onEveryLoop(worker -> worker.closeVanishedAndIdle(Long.MAX_VALUE)).join();

    for (Wire peer : List.of(client, server)) {
      Socket relays = Descriptors.facing(peer);
      assertThat(relays.isKeepAlive()).isTrue();
      assertThat(relays.isTcpNoDelay()).isTrue();
      assertThat(List.of(relays.getIntOpt(6, 4), relays.getIntOpt(6, 5), relays.getIntOpt(6, 6)))
          .as("TCP_KEEPIDLE, TCP_KEEPINTVL and TCP_KEEPCNT")
          .containsExactly(30, 10, 3);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closesTheOldestConnectionsOfOneServerOnRequest(boolean reset) throws Exception {
    Backend other = rig.loneServer();
    Wire bystander = rig.connect();
    Wire bystanders = other.accept();
    bystander.talkTo(bystanders);
    Backend backend = rig.server("a");
    rig.gate.route(backend.preferred());
    List<Wire> clients = new ArrayList<>();
    List<Wire> servers = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      clients.add(rig.connect());
      servers.add(backend.accept());
      clients.get(i).talkTo(servers.get(i));
      rig.pass(Duration.ofSeconds(1));
    }

    rig.proxy.close(Listener.API, "a", 3, "rebalanced", reset);

    rig.awaitClients(4);
    for (int i = 3; i < 6; i++) {
      clients.get(i).talkTo(servers.get(i));
    }
    for (int i = 0; i < 3; i++) {
      if (reset) {
        clients.get(i).expectReset();
      } else {
        clients.get(i).expectEnd();
      }
      servers.get(i).expectClosed();
    }
    rig.proxy.close(Listener.API, "a", Integer.MAX_VALUE, "drained", reset);
    rig.awaitClients(1);
    bystander.talkTo(bystanders);
  }

  @Test
  void logsEachConnectionOnlyWhenAsked() throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connectFrom(Wire.address("127.0.0.7")).send("abc");
    Wire server = backend.accept().expect("abc").send("defgh");
    rig.pass(Duration.ofMillis(1500));
    client.expect("defgh").close();
    server.expectEnd().close();
    rig.awaitClients(0);

    rig.configure(
        new Settings.Relaying(false, Duration.ZERO, Duration.ZERO, 9, 0, List.of(), false));
    rig.connect().close();
    backend.accept().close();
    rig.awaitClients(0);

    assertThat(rig.log.lines())
        .containsExactly(
            "INFO connection listener=api client=127.0.0.7:"
                + client.socket.getLocalPort()
                + " server=lone to_server=3 to_client=5 duration_ms=1500 cause=client-closed");
  }

  private Wire clientOfDepartedServer(byte[] lastWords) throws IOException {
    Backend backend = rig.loneServer();
    Wire client = rig.connectNarrow();
    Wire server = backend.accept().send(lastWords);
    Rig.until(() -> rig.traffic().tally("lone").bytesToClient() == lastWords.length);
    server.reset();
    return client;
  }

  private static byte[] noise(int size) {
    byte[] data = new byte[size];
    new SplittableRandom(size).nextBytes(data);
    return data;
  }

  private static String sum(byte[] data) {
    CRC32 crc = new CRC32();
    crc.update(data);
    return data.length + " bytes with checksum " + crc.getValue();
  }
}

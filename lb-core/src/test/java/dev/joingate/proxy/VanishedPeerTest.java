package dev.joingate.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The kernel's timers cannot be faked, so these tests allow a peer less silence than joingate does.
 */
class VanishedPeerTest {
  private static final int IPPROTO_IP = 0;
  private static final int IP_MINTTL = 21;
  private static final long SILENCE_MILLIS = 1500;

  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @ValueSource(strings = {"client", "server"})
  void aPeerThatVanishesWithDataOnItsWayIsClosed(String side) throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connect();
    Wire server = backend.accept();
    client.talkTo(server);
    Wire vanishing = side.equals("client") ? client : server;
    Wire other = side.equals("client") ? server : client;

    // The relay's socket now drops whatever that peer sends, its acknowledgements too.
    Descriptors.facing(vanishing).setIntOpt(IPPROTO_IP, IP_MINTTL, 255);
    other.send("an event");

    Rig.until(() -> sweep() == 0);
    other.expectReset();
    rig.awaitLogged("cause=" + side + "-vanished");
  }

  @Test
  void aPausedReaderIsKept() throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connectNarrow();
    Wire server = backend.accept();
    client.talkTo(server);
    byte[] burst = new byte[1024 * 1024];
    Future<Wire> sent = Rig.meanwhile(() -> server.send(burst));
    io.netty.channel.unix.Socket relays = Descriptors.facing(client);

    Rig.until(
        () -> {
          boolean longSilent = TcpInfo.of(relays).heardAgoMillis() > SILENCE_MILLIS;
          assertThat(sweep()).isOne();
          return longSilent;
        });

    client.expect(burst);
    sent.get();
  }

  @ParameterizedTest
  @CsvSource({
    "8, 0, 3000, 55000, true",
    "8, 0, 3000, 54999, false",
    "0, 2, 200000, 55000, true",
    // A paused reader, between two probes and with one on its way.
    "0, 0, 200000, 110000, false",
    "0, 1, 200000, 110000, false",
    // One that dropped a segment: it answered the last retransmission, or is about to.
    "8, 0, 60001, 60000, false",
    "8, 0, 5, 60000, false"
  })
  void silenceCountsOnlyBesideAnUnansweredQuestion(
      int retransmits, int probes, long sentAgo, long heardAgo, boolean vanished) {
    assertThat(new TcpInfo(retransmits, probes, 1, sentAgo, heardAgo, 0, 0).hasVanished(55_000))
        .isEqualTo(vanished);
  }

  private int sweep() {
    rig.proxy.onEveryLoop(worker -> worker.closeVanishedAndIdle(SILENCE_MILLIS)).join();
    return rig.proxy.connections();
  }
}

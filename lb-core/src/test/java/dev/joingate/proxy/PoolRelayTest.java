package dev.joingate.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.config.Listener;
import dev.joingate.config.TcpPool;
import dev.joingate.monitor.Loop;
import dev.joingate.routing.Route;
import io.netty.buffer.Unpooled;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the relay does differently for a pool. */
@ExtendWith(LeakCheck.class)
final class PoolRelayTest {
  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @EnumSource(names = {"V1", "V2"})
  void eachServerThatIsTriedGetsOneHeaderBeforeTheClientsBytes(TcpPool.SendProxy version)
      throws Exception {
    serve(version, 10, 0);
    Backend first = rig.server("first");
    Backend second = rig.server("second");
    Route third = second.late();
    rig.gate.route(
        Backend.refusing(rig, "closed").preferred(),
        first.late(),
        new Route("second", third.target(), Route.Tier.LAST_RESORT, Loop.NEVER, Loop.NEVER, 1));

    Wire client = rig.connectFrom(Wire.address("127.0.9.9")).send(Hellos.SMALL);

    byte[] header = headerOf(version, client);
    first.accept().expect(header).expect(Hellos.SMALL).reset();
    second.accept().expect(header).expect(Hellos.SMALL).send("answer");
    client.expect("answer");
    assertThat(ProxyHeader.of(Unpooled.wrappedBuffer(header)))
        .isEqualTo(
            new ProxyHeader.Found(
                header.length, (InetSocketAddress) client.socket.getLocalSocketAddress()));
  }

  @Test
  void aServerMaySpeakFirstAndHasItsHeaderByThen() throws Exception {
    serve(TcpPool.SendProxy.V1, 10, 0);
    Backend server = rig.loneServer();

    Wire client = rig.connect();

    String line =
        "PROXY TCP4 %s %s %d %d\r\n"
            .formatted(
                client.socket.getLocalAddress().getHostAddress(),
                rig.host.getHostAddress(),
                client.socket.getLocalPort(),
                rig.front.getPort());
    Wire atServer = server.accept().expect(line).send("220 hello");
    client.expect("220 hello").talkTo(atServer);
  }

  @Test
  void anIdleConnectionIsClosedAndOneThatMovesIsNot() throws Exception {
    serve(TcpPool.SendProxy.NONE, 10, 0);
    Backend server = rig.loneServer();
    Wire idle = rig.connect().send("x");
    server.accept().expect("x");
    Wire trickling = rig.connect().send(Arrays.copyOf(Hellos.SMALL, 9));
    server.accept().expect(Arrays.copyOf(Hellos.SMALL, 9));
    Wire busy = rig.connect().send("y");
    Wire atServer = server.accept().expect("y");
    sweepAfter(Duration.ZERO);

    sweepAfter(Duration.ofSeconds(59));
    assertThat(rig.proxy.connections()).isEqualTo(3);
    busy.talkTo(atServer);
    sweepAfter(Duration.ofSeconds(1));

    idle.expectEnd();
    trickling.expectEnd();
    busy.talkTo(atServer);
  }

  @Test
  void whenMemoryIsShortAStalledClientIsResetAndASilentOneIsNot() throws Exception {
    serve(TcpPool.SendProxy.NONE, 10, 0);
    Backend server = rig.loneServer();
    Wire silent = rig.connect().send("x");
    Wire atServer = server.accept().expect("x");
    rig.connectNarrow().send("y");
    Wire flooding = server.accept().expect("y");
    Rig.meanwhile(() -> flooding.send(new byte[8 << 20]));
    Rig.until(() -> rig.proxy.buffered() > 0);

    Rig.until(
        () -> {
          rig.proxy.resetStalled(Duration.ofSeconds(1));
          rig.pass(Duration.ofSeconds(1));
          return rig.proxy.connections() == 1;
        });

    rig.awaitLogged("cause=stalled");
    silent.talkTo(atServer);
  }

  @Test
  void itsLimitsAreItsOwnAndAreNamed() throws Exception {
    serve(TcpPool.SendProxy.NONE, 2, 1);
    Backend server = rig.loneServer();
    Wire first = rig.connectFrom(Wire.address("127.0.9.1")).send("x");
    Wire atServer = server.accept().expect("x");

    rig.connectFrom(Wire.address("127.0.9.1")).expectClosed();
    rig.awaitClients(1);
    rig.connectFrom(Wire.address("127.0.9.2")).send("x");
    server.accept().expect("x");
    rig.connectFrom(Wire.address("127.0.9.3")).expectClosed();

    rig.awaitLogged("pools.api.limits.per-source");
    rig.awaitLogged("pools.api.limits.connections");
    first.talkTo(atServer);
  }

  @Test
  void aHelloThatEveryServerHangsUpOnVisitsFourOfThem() throws Exception {
    serve(TcpPool.SendProxy.NONE, 10, 0);
    Backend server = rig.server("any");
    rig.gate.route(
        IntStream.range(0, 9)
            .mapToObj(n -> new Route("w" + n, server.address, true, Loop.NEVER, Loop.NEVER))
            .toArray(Route[]::new));

    Wire client = rig.connect().send(Hellos.SMALL);
    for (int tries = 0; tries < 4; tries++) {
      server.accept().expect(Hellos.SMALL).reset();
    }

    client.expectClosed();
  }

  private void serve(TcpPool.SendProxy version, int most, int perSource) {
    rig.traffic().pool =
        new TcpPool(
            Listener.API,
            rig.front,
            0,
            List.of(),
            new TcpPool.Check(null, null, Duration.ZERO, Duration.ZERO),
            version,
            Listener.Balance.FEWEST_CONNECTIONS,
            most,
            perSource,
            Duration.ofMinutes(1));
  }

  private byte[] headerOf(TcpPool.SendProxy version, Wire client) {
    return SentHeader.of(
        version, (InetSocketAddress) client.socket.getLocalSocketAddress(), rig.front);
  }

  private void sweepAfter(Duration time) {
    rig.pass(time);
    rig.proxy.onEveryLoop(worker -> worker.closeVanishedAndIdle(Long.MAX_VALUE)).join();
  }
}

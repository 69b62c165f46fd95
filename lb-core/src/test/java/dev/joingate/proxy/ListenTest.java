package dev.joingate.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joingate.config.Listener;
import dev.joingate.monitor.Loop;
import dev.joingate.routing.Route;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LeakCheck.class)
class ListenTest {
  @RegisterExtension final Rig rig = new Rig();

  /** A socket unit without NonBlocking=yes passes such a one. */
  @Test
  void servesOnAnInheritedSocketThatBlocks() throws Exception {
    Backend backend = rig.loneServer();
    rig.front = Rig.freePort(rig.host);
    rig.closeLater(ServerSocketChannel.open(StandardProtocolFamily.INET)).bind(rig.front);
    rig.proxy.inherit(Map.of(Listener.API, Descriptors.find(rig.front, null)));
    rig.configure(Rig.DEFAULTS);

    for (int client = 0; client < 3; client++) {
      rig.connect().talkTo(backend.accept());
    }

    rig.proxy.stopAccepting();
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void survivesAHundredReloadsDuringDialsToABlackHole() throws Exception {
    Backend backend = rig.loneServer();
    Wire watch = rig.connect();
    Wire watched = backend.accept();
    watch.talkTo(watched);
    List<Backend> holes = List.of(Backend.blackHole(rig, "h0"), Backend.blackHole(rig, "h1"));
    List<Wire> dialling = new ArrayList<>();

    for (int i = 0; i < 100; i++) {
      // Each round has a new server, since a client is offered to each only once.
      String id = "hole" + i;
      rig.gate.route(new Route(id, holes.get(i % 2).address, true, 0, Loop.NEVER));
      rig.proxy.serversAre(Set.of(id, backend.id));
      dialling.add(rig.connect().send(Hellos.SMALL));
      rig.awaitClients(i + 2);
      assertThat(rig.proxy.open(Listener.API, id)).isEqualTo(i + 1);
      rig.front = Rig.freePort(rig.host);
      rig.configure(Rig.DEFAULTS);
    }
    rig.gate.route(backend.preferred());

    for (int i = 0; i < 100; i++) {
      backend.accept().expect(Hellos.SMALL).send("answer");
    }
    for (Wire client : dialling) {
      client.expect("answer");
    }
    watch.talkTo(watched);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailedRebindLeavesTheOldListenerAndSettings(boolean samePort) throws Exception {
    Backend backend = rig.loneServer();
    InetAddress elsewhere = Wire.address("127.203.0.1");
    InetSocketAddress moved =
        samePort ? new InetSocketAddress(elsewhere, rig.front.getPort()) : Rig.freePort(elsewhere);
    List<Listener> wanted =
        List.of(new Listener(Listener.API, moved, 0), new Listener("more", backend.address, 0));

    assertThatThrownBy(() -> rig.proxy.listen(wanted, Rig.settings(1, 0, List.of())))
        .isInstanceOf(BindFailure.class)
        .hasMessageContaining("in use");

    rig.connect().talkTo(backend.accept());
    rig.connect().talkTo(backend.accept());
    assertThatThrownBy(() -> rig.connect(moved)).isInstanceOf(ConnectException.class);
  }

  @Test
  void twoListenersCanSwapPorts() throws Exception {
    Backend backend = rig.loneServer();
    InetSocketAddress other = Rig.freePort(rig.host);
    listen(rig.front, other);

    listen(other, rig.front);

    rig.connect(other).talkTo(backend.accept());
    assertThat(backend.open()).isOne();
    rig.connect().talkTo(backend.accept());
    assertThat(rig.proxy.open(Listener.REGISTRATION, backend.id)).isOne();
  }

  @Test
  void aWildcardTakesBothFamilies() throws Exception {
    Backend backend = rig.loneServer();
    rig.front = Rig.freePort(Wire.address("0.0.0.0"));
    rig.configure(Rig.DEFAULTS);

    for (String host : List.of("127.0.0.1", "::1")) {
      Wire client = rig.connect(new InetSocketAddress(Wire.address(host), rig.front.getPort()));
      client.talkTo(backend.accept());
      client.reset();
    }

    rig.awaitLogged("client=127.0.0.1:");
    rig.awaitLogged("client=[::1]:");
  }

  @Test
  void stopsAcceptingFirstAndClosesConnectionsLast() throws Exception {
    Backend backend = rig.loneServer();
    Wire client = rig.connect();
    Wire server = backend.accept();
    Wire midHandshake = rig.connect().send(Hellos.SMALL);
    backend.accept().expect(Hellos.SMALL);

    rig.proxy.stopAccepting();
    assertThatThrownBy(rig::connect).isInstanceOf(ConnectException.class);
    client.talkTo(server);
    rig.proxy.close();

    client.expectEnd();
    server.expectEnd();
    midHandshake.expectEnd();
  }

  private void listen(InetSocketAddress api, InetSocketAddress registration) throws BindFailure {
    rig.proxy.listen(
        List.of(
            new Listener(Listener.API, api, 0),
            new Listener(Listener.REGISTRATION, registration, 0)),
        Rig.DEFAULTS);
  }
}

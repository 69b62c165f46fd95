package dev.joingate.daemon;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.joingate.admin.Status;
import dev.joingate.cli.Site;
import dev.joingate.probes.testing.FakeServer;
import dev.joingate.proxy.EchoServer;
import dev.joingate.proxy.EchoStream;
import dev.joingate.proxy.EchoStream.Ending;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A daemon with a pool, whose servers are m1 and a worker, w. */
final class PoolsTest extends WithEcho {
  private final List<EchoServer> workers = new ArrayList<>();
  private InetSocketAddress web;
  private String pool;
  private String worker;

  @BeforeEach
  void addPool() throws IOException {
    worker = site.host(31);
    workers.add(site.own(new EchoServer(InetAddress.getByName(site.host(1)), 0)));
    int port = workers.get(0).address().getPort();
    workers.add(site.own(new EchoServer(InetAddress.getByName(worker), port)));
    web = site.freePort(110);
    pool =
        "pools.web { bind = \"%s\", server-port = %d, servers = [\"%s\", \"%s\"], check.interval = 100ms }\n"
            .formatted(Site.text(web), port, site.host(1), worker);
    site.edit("state-dir", pool + "state-dir");
  }

  @Test
  void itServesWhateverTheControlPlaneDoesAndSaysWhenItCannot() throws Exception {
    site.apiservers.forEach(FakeServer::stop);
    site.start();
    awaitStates("admitted", "admitted");
    assertThat(new EchoStream(web).finish()).isEqualTo(Ending.WHOLE);

    workers.get(0).close();
    assertThat(new EchoStream(web).finish()).isEqualTo(Ending.WHOLE);
    awaitStates("out", "admitted");
    workers.get(1).close();
    awaitStates("out", "out");

    assertThat(site.run("status").out())
        .contains("Pool web on " + Site.text(web) + " is NOT SERVING", "check-failed")
        .contains(worker + ": connection refused", "Warning: pool web has no server");
    assertThat(site.get("/metrics").body())
        .contains("joingate_pool_usable_servers{pool=\"web\"} 0");
    assertThat(site.get("/readyz").status()).isEqualTo(200);
  }

  @Test
  void anHttpCheckNeedsAGoodAnswerAndTheClientsPortToo() throws Exception {
    AtomicInteger status = new AtomicInteger(200);
    HttpServer health = HttpServer.create(new InetSocketAddress(worker, 0), 0);
    health.createContext(
        "/healthz",
        exchange -> {
          exchange.sendResponseHeaders(status.get(), -1);
          exchange.close();
        });
    health.start();
    site.own(() -> health.stop(0));
    site.edit(
        "check.interval",
        "check { port = %d, path = /healthz }, check.interval"
            .formatted(health.getAddress().getPort()));
    site.start();
    awaitStates("out", "admitted");

    status.set(503);
    awaitStates("out", "out");
    assertThat(servers().get(1).detail()).endsWith("answered HTTP 503 for /healthz");
    status.set(302);
    awaitStates("out", "admitted");
    workers.get(1).close();
    awaitStates("out", "out");
  }

  @Test
  void aDrainHoldsWhereverTheServerIsUsedAndOutlastsARestart() throws Exception {
    Daemon first = site.startAndAdmitAll();
    awaitStates("admitted", "admitted");

    assertThat(site.run("drain", "m1", "--wait").out())
        .contains("m1 (" + site.host(1) + ") is drained", site.host(1) + " in pool web is drained");
    assertThat(site.run("drain", worker).err()).contains("all that pool web has left", "--force");
    assertThat(site.run("drain", "w9").err()).contains("m1 (", "In pool web: ");
    assertThat(site.run("drain", "m2", "--pool", "web").exit()).isEqualTo(2);
    first.close();
    site.start();
    awaitStates("draining", "admitted");

    assertThat(site.run("undrain", site.host(1), "--pool", "web", "--wait").exit()).isZero();
    awaitStates("admitted", "admitted");
    site.awaitReasons("drained", "ready", "ready");
  }

  @Test
  void aReloadAddsAndRemovesItAndABadOneChangesNothing() throws Exception {
    site.edit(pool, "");
    site.startAndAdmitAll();

    site.edit("state-dir", pool + "state-dir");
    assertThat(site.run("reload").exit()).isZero();
    EchoStream stream = site.own(new EchoStream(web));
    stream.awaitProgress();
    site.edit(Site.text(web), Site.text(workers.get(1).address()));
    assertThat(site.run("reload").err()).contains("pools.web.bind", "already in use");
    assertThat(new EchoStream(web).finish()).isEqualTo(Ending.WHOLE);
    site.edit("pools.web", "#");
    assertThat(site.run("reload").exit()).isZero();

    assertThatThrownBy(() -> new EchoStream(web)).isInstanceOf(ConnectException.class);
    assertThat(stream.finish()).isEqualTo(Ending.WHOLE);
  }

  @Test
  void itsConnectionsAndDrainsAreHandedOver() throws Exception {
    Daemon old = site.startAndAdmitAll();
    awaitStates("admitted", "admitted");
    List<EchoStream> streams =
        List.of(site.own(new EchoStream(web)), site.own(new EchoStream(web)));
    streams.forEach(EchoStream::awaitProgress);
    assertThat(site.run("drain", worker, "--timeout", "1h").exit()).isZero();

    replace(old);

    awaitStates("admitted", "draining");
    assertThat(servers()).extracting(Status.PoolServerStatus::connections).containsExactly(1, 1);
    assertThat(status().connections()).isEqualTo(2);
    assertEndings(streams, Ending.WHOLE);
    assertThat(new EchoStream(web).finish()).isEqualTo(Ending.WHOLE);
  }

  @Test
  void atItsLimitOfStalledAndSilentClientsTheApiIsServedAndMemoryIsBounded() throws Exception {
    int limit = 600;
    site.edit("check.interval", "limits.connections = " + limit + ", check.interval");
    site.startAndAdmitAll();
    awaitStates("admitted", "admitted");
    List<SocketChannel> stalled = new ArrayList<>();
    for (int n = 0; n < limit; n++) {
      SocketChannel client = site.own(SocketChannel.open());
      client.setOption(StandardSocketOptions.SO_RCVBUF, 4096);
      client.setOption(StandardSocketOptions.SO_SNDBUF, 65_536);
      client.connect(web);
      client.configureBlocking(false);
      if (n % 4 == 0) {
        stalled.add(client);
      }
    }
    // Their echoes are never read, so every buffer on the way there and back fills up.
    ByteBuffer block = ByteBuffer.allocateDirect(256 * 1024);
    Site.eventually(
        () -> {
          long written = 0;
          for (SocketChannel client : stalled) {
            for (int count; (count = client.write(block.clear())) > 0; ) {
              written += count;
            }
          }
          assertThat(written).isZero();
        });

    assertThatThrownBy(
            () -> site.own(new Socket(web.getAddress(), web.getPort())).getInputStream().read())
        .isInstanceOf(SocketException.class);
    assertThat(status().connections()).isEqualTo(limit);
    assertThat(gauge("joingate_pool_buffered_bytes")).isBetween(1 << 20, (16 << 20) + limit * 4096);
    assertThat(gauge("joingate_buffered_bytes")).isZero();
    for (int request = 0; request < 20; request++) {
      assertThat(site.serverOf(site.connect())).isPositive();
    }
  }

  @Test
  void atAStopTheApiAcceptsForAsLongAsThePublicIsWaitedFor() throws Exception {
    site.edit("state-dir", "shutdown-timeout = 1h\nstate-dir");
    Daemon daemon = site.startAndAdmitAll();
    EchoStream busy = site.own(new EchoStream(web));
    busy.awaitProgress();
    FutureTask<Void> stop =
        new FutureTask<>(
            () -> {
              daemon.finish(new CountDownLatch(1));
              return null;
            });

    new Thread(stop).start();
    Site.eventually(
        () ->
            assertThatThrownBy(() -> new Socket(web.getAddress(), web.getPort()).close())
                .isInstanceOf(ConnectException.class));

    assertThat(site.serverOf(site.connect())).isPositive();
    assertThat(busy.finish()).isEqualTo(Ending.WHOLE);
    stop.get(30, TimeUnit.SECONDS);
  }

  @Test
  void aFreeBindTakesAnAddressThatTheHostDoesNotHold() throws IOException {
    site.edit(Site.text(web), "192.0.2.100:" + web.getPort());
    site.edit(Site.text(echo), "192.0.2.100:" + echo.getPort());
    site.edit("state-dir", "checks.bind = \"192.0.2.101:9351\"\nstate-dir");
    assertThatThrownBy(site::start).hasMessageContaining("free-bind = true");

    site.edit("state-dir", "free-bind = true\nstate-dir");
    site.start();

    assertThat(status().bind()).startsWith("192.0.2.100:");
  }

  private int gauge(String name) throws IOException {
    return site.get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(name + " "))
        .map(line -> (int) Double.parseDouble(line.substring(name.length())))
        .findFirst()
        .orElseThrow();
  }

  private Status.PoolStatus status() throws IOException {
    return requireNonNull(requireNonNull(site.status().pools()).get("web"));
  }

  private List<Status.PoolServerStatus> servers() throws IOException {
    return status().servers();
  }

  private void awaitStates(String... states) {
    Site.eventually(
        () ->
            assertThat(servers())
                .extracting(Status.PoolServerStatus::state)
                .containsExactly(states));
  }
}

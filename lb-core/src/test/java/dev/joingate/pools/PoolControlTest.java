package dev.joingate.pools;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.config.Addresses;
import dev.joingate.config.Settings;
import dev.joingate.discovery.Resolver;
import dev.joingate.probes.testing.LogCapture;
import dev.joingate.proxy.Gate;
import dev.joingate.routing.Route;
import dev.joingate.simulation.FakeConnections;
import dev.joingate.simulation.FakeDns;
import dev.joingate.simulation.FakeLoop;
import dev.joingate.simulation.Simulation;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The pools' verdicts, on a fake clock. */
final class PoolControlTest {
  private static final String A = "192.0.2.31";
  private static final String B = "192.0.2.32";

  private final FakeLoop loop = new FakeLoop();
  private final FakeDns dns = new FakeDns();
  private final FakeConnections connections = new FakeConnections();
  private final Set<String> failing = new HashSet<>();
  @AutoClose private final LogCapture log = new LogCapture();
  private int checks;

  private final PoolControl control =
      new PoolControl(
          loop,
          () -> Instant.EPOCH.plusNanos(loop.now()),
          new Resolver(dns, loop::soon),
          (pool, server) -> {
            checks++;
            boolean fails = failing.contains(Addresses.text(server.getAddress()));
            return CompletableFuture.completedFuture(
                fails ? Optional.of("refused") : Optional.empty());
          });

  @Test
  void oneFailureMakesAServerTheLastChoiceTwoPutItOutAndTwoPassesBringItBack() {
    start(A, B);
    assertThat(standings()).containsExactly("admitted ready", "admitted ready");
    log.take();

    failing.add(A);
    loop.advance(2000);
    assertThat(routes()).extracting(Route::isPreferred).containsExactly(false, true);
    loop.advance(500);
    assertThat(routes()).extracting(Route::serverId).containsExactly(B);

    failing.clear();
    loop.advance(2499);
    assertThat(standings()).first().isEqualTo("out check-failed");
    loop.advance(1);
    assertThat(standings()).first().isEqualTo("admitted ready");
    assertThat(log.take())
        .map(line -> line.replaceAll(".*pool web: ", ""))
        .containsExactly(
            "admitted -> late: check-failed (refused)",
            "late -> out: check-failed (refused)",
            "out -> admitted: ready (its check passes)");
  }

  @Test
  void clientsThatFailBringTheCheckForwardAndAFloodOfThemDoesNotMultiplyIt() {
    start(A);
    loop.advance(1000);
    int before = checks;

    for (int millis = 0; millis < 1000; millis++) {
      control.dialFailed("web", A, Gate.DialFailure.CONNECT);
      loop.advance(1);
    }

    assertThat(checks - before).isBetween(4, 5);
  }

  @Test
  void aNameIsAServerAtEachOfItsAddressesAndIsFollowed() {
    start("workers.example.net");
    assertThat(standings()).containsExactly("out unresolved");

    dns.set("workers.example.net", A, B);
    loop.advance(10_500);
    assertThat(routes()).extracting(Route::serverId).containsExactly(A, B);

    dns.set("workers.example.net", B);
    loop.advance(10_500);
    assertThat(routes()).extracting(Route::serverId).containsExactly(B);
  }

  @Test
  void aPoolNeverLeadsToItself() {
    start("127.0.0.1:443", A);

    assertThat(standings()).containsExactly("out this-balancer", "admitted ready");
  }

  @Test
  void aDrainKeepsTheConnectionsUntilItsTimeoutAndEndsWithItsServer() {
    start(A, B);
    connections.add("web", A, 40);
    control.drains.begin("web", A, loop.now() + FakeLoop.nanos(60_000));
    control.publish();
    assertThat(routes()).extracting(Route::serverId).containsExactly(B);

    loop.advance(59_900);
    assertThat(connections.open("web", A)).isEqualTo(40);
    loop.advance(2600);
    assertThat(connections.open("web", A)).isBetween(15, 25);
    loop.advance(2500);
    assertThat(connections.open("web", A)).isZero();
    assertThat(control.drains.has("web", A)).isTrue();

    configure(B);
    loop.advance(10_500);
    assertThat(control.drains.servers()).isEmpty();
  }

  @Test
  void aReloadKeepsTheVerdicts() {
    failing.add(A);
    start(A, B);
    failing.clear();

    configure(A, B, "192.0.2.33");

    assertThat(standings()).containsExactly("out check-failed", "admitted ready", "out probing");
  }

  private void start(String... servers) {
    configure(servers);
    control.start(connections, () -> {});
    loop.advance(0);
  }

  private void configure(String... servers) {
    Settings settings =
        Simulation.settings(
            """
            distribution = k3s, servers = [m1]
            pools.web { bind = "0.0.0.0:443", server-port = 30443, servers = "%s" }
            """
                .formatted(String.join(",", servers)));
    control.configure(settings.host().pools(), settings.discovery().dnsInterval());
  }

  private List<String> standings() {
    return control.views().get(0).servers().stream()
        .map(one -> one.state().id() + " " + one.reason().id())
        .toList();
  }

  private List<Route> routes() {
    return requireNonNull(control.table().pools().get("web")).routes();
  }
}

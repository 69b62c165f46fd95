package dev.joingate.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pools, and the names of clusters. */
final class WholeHostTest {
  private static final String POOL =
      "pools.https { bind = \"0.0.0.0:443\", server-port = 30443, servers = [w1] }\n";

  private Sandbox box;

  @BeforeEach
  void makeMachine(@TempDir Path root) {
    box = new Sandbox(root);
  }

  @Test
  void aPoolIsReadAsPeopleWriteIt() {
    Settings settings =
        box.with(
            """
            pools.HTTPS {
              bind = "*:443", server-port = "30443"
              servers = "192.0.2.31, Workers.example.net.:443, 192.0.2.31"
              check { port = 10254, path = "/healthz?full=1" }
              send-proxy = V2
            }
            """);

    assertThat(settings.host().pools())
        .containsExactly(
            new TcpPool(
                "https",
                new InetSocketAddress("0.0.0.0", 443),
                30443,
                List.of(
                    new TcpPool.Member("192.0.2.31", 30443),
                    new TcpPool.Member("workers.example.net", 443)),
                new TcpPool.Check(
                    10254, "/healthz?full=1", Duration.ofSeconds(2), Duration.ofSeconds(2)),
                TcpPool.SendProxy.V2,
                Listener.Balance.FEWEST_CONNECTIONS,
                10_000,
                0,
                Duration.ofMinutes(10)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pools.bind = "0.0.0.0:80"                         | Give the pool a name
          pools.api = ${pools.https} { bind = "0.0.0.0:1" } | has the name of a listener
          pools.http.bind = "0.0.0.0:80"                    | has no server-port
          pools.https.bind = "0.0.0.0:6443"                 | the same port as listeners.api.bind
          pools.https.servers = []                          | has 0 entries
          pools.https.servers = ["192.0.2.1:9345"]          | control plane's registration
          pools.https.send-proxy = true                     | Write one of none, v1, v2
          pools.https.check.path = healthz                  | Start it with a slash
          pools.https.check = tcp                           | with interval, path, port, timeout
          pools.https.send_proxy = v2                       | Did you mean pools.https.send-proxy?
          pools.https.free-bind = true                      | Did you mean free-bind?
          pools.https.idle-timeout = 600                    | has no unit
          """)
  void aMistakeIsNamedWithItsFix(String line, String message) {
    assertThat(box.refusal(() -> box.with(POOL + line))).contains(message);
  }

  @Test
  void aClusterHasItsOwnFileAndStateFolder() {
    Path file = box.write("etc/joingate/prod.conf", Sandbox.BASE);

    Settings settings = load("prod");

    assertThat(settings.stateDirs())
        .map(Path::toString)
        .containsExactly("/var/lib/joingate-prod", "/home/op/.local/state/joingate-prod");
    assertThat(SettingsLoader.locateCluster("prod", box.machine()).stateDirs())
        .isEqualTo(settings.stateDirs());
    assertThat(settings.host().option()).isEqualTo(" --cluster prod");
    assertThat(box.load(file).stateDirs()).startsWith(Path.of("/var/lib/joingate"));
  }

  @ParameterizedTest
  @CsvSource({
    "prd, name one of: prod",
    "prod.conf, Give the NAME",
    "../prod, use --config",
    "sidecar, the file of the sidecar",
    "'', is not a cluster's name"
  })
  void aWrongNameIsExplained(String name, String message) {
    box.write("etc/joingate/prod.conf", Sandbox.BASE);
    box.write("etc/joingate/sidecar.conf", "");

    assertThat(box.refusal(() -> load(name))).contains(message);
  }

  private Settings load(String cluster) {
    return SettingsLoader.load(
        new ConfigSource(null, null, List.of(), null, null, cluster), box.machine());
  }
}

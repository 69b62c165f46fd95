package dev.joingate.sidecars;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.fixture.ControlPlane;
import dev.joingate.fixture.Subnet;
import dev.joingate.fixture.Wait;
import dev.joingate.fixture.programs.Daemon;
import dev.joingate.fixture.programs.Program;
import dev.joingate.probes.testing.TestPki;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Real HAProxy, on a shipped recipe in which only addresses and ports are replaced. */
final class Haproxy {
  private static final Pattern PLACE =
      Pattern.compile(
          "/var/lib/haproxy/admin.sock|192\\.0\\.2\\.|bind :\\d+|\\b(?:6443|9345|9351|9353)\\b");

  final String recipe;
  final int apiPort;
  final int registrationPort;
  private final Path program = Program.HAPROXY.path();
  private final Daemon process;
  private final Path config;
  private final Path socket;

  /** The ports are its own two, then those of the HTTP checks and the agents. */
  Haproxy(ControlPlane plane, String recipe, Path dir, int... ports) throws IOException {
    this.recipe = recipe;
    apiPort = ports[0];
    registrationPort = ports[1];
    process = plane.daemon("haproxy-" + recipe);
    socket = dir.resolve(recipe + ".sock");
    Subnet subnet = plane.subnet();
    Map<String, Object> places =
        Map.of(
            "/var/lib/haproxy/admin.sock",
            socket,
            "192.0.2.",
            subnet.prefix(),
            "bind :6443",
            "bind " + subnet.balancer() + ":" + apiPort,
            "bind :9345",
            "bind " + subnet.balancer() + ":" + registrationPort,
            "6443",
            subnet.api(),
            "9345",
            subnet.registration(),
            "9351",
            ports[2],
            "9353",
            ports[3]);
    String text =
        PLACE
            .matcher(Files.readString(Path.of("dist/recipes/haproxy", recipe + ".cfg")))
            .replaceAll(
                place ->
                    Matcher.quoteReplacement(requireNonNull(places.get(place.group())).toString()));
    config = TestPki.write(dir.resolve(recipe + ".cfg"), text);
  }

  /** Returns before it listens. */
  void start() {
    process.start(List.of(program.toString(), "-db", "-f", config.toString()), Map.of());
  }

  /** Waits until the server has that status on both ports: UP, DOWN, DRAIN or MAINT. */
  void await(int server, String status) {
    Wait.until("%s has m%d %s".formatted(recipe, server, status))
        .untilAsserted(
            () ->
                assertThat(
                        command("show stat")
                            .lines()
                            .map(line -> line.split(",", -1))
                            .filter(row -> row.length > 18 && row[1].equals("m" + server))
                            // With a weight of 0 it takes nothing new, whatever it is called.
                            .map(
                                row ->
                                    row[17].equals("UP") && row[18].equals("0")
                                        ? "DRAIN"
                                        : row[17]))
                    .hasSize(2)
                    .allMatch(shown -> shown.equals(status) || shown.equals(status + " (agent)")));
  }

  /** How often the server has gone from UP to DOWN, on each port. */
  List<String> falls(int server) {
    List<String> counts =
        command("show stat")
            .lines()
            .map(line -> line.split(",", -1))
            .filter(row -> row.length > 22 && row[1].equals("m" + server))
            .map(row -> row[22])
            .toList();
    assertThat(counts).hasSize(2);
    return counts;
  }

  /** What an operator does at HAProxy's own socket. */
  void setState(int server, String state) {
    for (String backend : List.of("api", "registration")) {
      assertThat(command("set server %s/m%d state %s".formatted(backend, server, state))).isBlank();
    }
  }

  String command(String line) {
    process.requireRunning();
    try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      channel.write(ByteBuffer.wrap((line + "\n").getBytes(UTF_8)));
      return new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
    } catch (IOException e) {
      return e.toString();
    }
  }
}

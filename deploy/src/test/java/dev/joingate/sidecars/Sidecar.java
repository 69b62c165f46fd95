package dev.joingate.sidecars;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.fixture.ControlPlane;
import dev.joingate.fixture.Joingate;
import dev.joingate.fixture.Server;
import dev.joingate.fixture.Subnet;
import dev.joingate.fixture.Wait;
import dev.joingate.fixture.programs.Daemon;
import dev.joingate.fixture.programs.Outcome;
import dev.joingate.probes.testing.TestPki;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** {@code joingate sidecar} on one server. It is told the fixture's ports, and finds the rest. */
final class Sidecar {
  final Daemon process;
  private final Server server;
  private final Path config;
  private final int httpPort;

  Sidecar(ControlPlane plane, Server server, Path dir, int httpPort, int agentPort) {
    this.server = server;
    this.httpPort = httpPort;
    process = plane.daemon(server.name() + "-sidecar");
    Subnet subnet = plane.subnet();
    String peers =
        plane.servers(3).stream()
            .map(peer -> "\"" + peer.address() + "\"")
            .collect(Collectors.joining(", "));
    config =
        TestPki.write(
            dir.resolve(server.name()).resolve("sidecar.conf"),
            String.join(
                "\n",
                "servers = [" + peers + "]",
                "state-dir = state",
                "listeners.api.server-port = " + subnet.api(),
                "listeners.registration.server-port = " + subnet.registration(),
                "probes.etcd-port = " + subnet.etcd(),
                "admin.bind = \"%s:%d\"".formatted(server.address(), subnet.admin()),
                "checks.bind = \"%s:%d\"".formatted(server.address(), httpPort),
                "checks.agent-bind = \"%s:%d\"".formatted(server.address(), agentPort)));
  }

  void start() {
    String dataDir = server.root().resolve("var/lib/rancher/rke2").toString();
    process.start(
        List.of(Joingate.LAUNCHER, "sidecar", "--data-dir", dataDir, "--config", config.toString()),
        Map.of());
  }

  /** Runs a command about its own server. */
  Outcome order(String command) {
    return Joingate.launch(command, server.address(), "--sidecar", "--config", config.toString());
  }

  void awaitReason(String... reasons) {
    Wait.until(server + "'s sidecar says " + List.of(reasons))
        .untilAsserted(() -> assertThat(reason()).isIn((Object[]) reasons));
  }

  private String reason() {
    process.requireRunning();
    try (Socket socket = new Socket(server.address(), httpPort);
        InputStream answer = socket.getInputStream()) {
      socket.setSoTimeout(20_000);
      socket.getOutputStream().write("GET /check/api HTTP/1.0\r\n\r\n".getBytes(UTF_8));
      return new String(answer.readAllBytes(), UTF_8).replaceAll("(?s).*\r\n\r\n|:.*", "");
    } catch (IOException e) {
      return e.toString();
    }
  }
}

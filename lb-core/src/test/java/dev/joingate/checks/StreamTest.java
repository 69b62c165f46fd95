package dev.joingate.checks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.Gson;
import dev.joingate.control.Followers;
import dev.joingate.http.Ports;
import dev.joingate.http.Reply;
import dev.joingate.probes.Following;
import dev.joingate.probes.NetworkProbes;
import dev.joingate.probes.Probe;
import dev.joingate.probes.SidecarFact;
import dev.joingate.probes.SidecarReport;
import dev.joingate.probes.Target;
import dev.joingate.probes.credentials.CredentialFiles;
import dev.joingate.probes.credentials.CredentialStore;
import dev.joingate.probes.testing.TestPki;
import dev.joingate.proxy.BindFailure;
import dev.joingate.simulation.Scenario;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stream of facts on the wire, from a sidecar to its readers. */
final class StreamTest extends Scenario {
  private static final String WATCH = "GET /v1/facts?watch=true&balancer=true HTTP/1.1\r\n\r\n";
  private static final String OLD_POLL = "GET /v1/facts HTTP/1.1\r\nUser-Agent: joingate\r\n\r\n";
  private static final Following IN_USE = new Following(null, 0, true, true);

  @AutoClose private final Endpoints ports = new Endpoints();
  private final List<AutoCloseable> opened = new ArrayList<>();
  private @TempDir Path dir;

  @BeforeEach
  void startSidecar() {
    world.cluster(a);
    sidecars().start(a);
    sim.run(2200);
  }

  @AfterEach
  void closeReaders() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @ParameterizedTest(name = "TLS: {0}")
  @ValueSource(booleans = {false, true})
  void aBalancerGetsTheFactsHeartbeatsAndNewsOnOneConnection(boolean secure) throws BindFailure {
    Probe<SidecarFact> probe = probe(open(secure), Duration.ofSeconds(20));

    SidecarFact first = probe.ask().join();
    assertThat(requireNonNull(first.push()).heartbeat()).isEqualTo(250_000_000);
    assertThat(probe.ask().join().report()).isEqualTo(first.report());
    await()
        .untilAsserted(
            () ->
                assertThat(ports.followers().streaming())
                    .extracting(Followers.Balancer::said)
                    .containsExactly(IN_USE));

    fail(List.of("etcd"));
    await().until(() -> failing(probe).equals(List.of("etcd")));
    assertThat(ports.followers().streaming()).hasSize(1);
  }

  @Test
  void newsDoesNotWaitForAHeartbeat() throws Exception {
    open(false);
    BufferedReader lines = read(send(WATCH.replace("balancer=true", "heartbeatMillis=4000")));
    assertThat(head(lines)).contains("200 OK", "Joingate-Heartbeat-Millis: 4000");
    assertThat(lines.readLine()).contains("\"failingChecks\":[]");
    assertThat(ports.followers().streaming()).as("a reader that is no balancer").isEmpty();

    // Each is over before a tick could notice it.
    for (int i = 0; i < 20; i++) {
      fail(List.of("check-" + i));
      ports.followers();
    }

    assertThat(lines.lines().filter(line -> line.contains("failingChecks")).limit(20))
        .zipSatisfy(
            IntStream.range(0, 20).boxed().toList(),
            (line, i) -> assertThat(line).contains("\"check-" + i + "\""));
  }

  @Test
  void aLostProbeConnectionIsNewsBeforeTheNextProbeHasAnswered() throws Exception {
    open(false);
    BufferedReader lines = read(send(WATCH.replace("balancer=true", "heartbeatMillis=4000")));
    head(lines);
    assertThat(lines.readLine()).contains("\"inDoubt\":false");
    a.delayMillis = 40;

    a.dropConnections();
    sim.run(1);
    ports.followers();
    sim.run(200);

    assertThat(lines.lines().limit(8)).anyMatch(line -> line.contains("\"inDoubt\":true"));
  }

  @Test
  void aStalledReaderIsDroppedAndTheOthersMissNothing() throws Exception {
    Probe<SidecarFact> probe = probe(open(false), Duration.ofSeconds(20));
    probe.ask().join();
    send(WATCH);
    await().until(() -> ports.followers().streaming().size() == 2);

    for (int round = 0; ports.followers().streaming().size() == 2; round++) {
      assertThat(round).as("rounds of 4 KiB").isLessThan(5000);
      String prefix = round + "-" + "x".repeat(90);
      List<String> checks = IntStream.range(0, 40).mapToObj(i -> prefix + i).toList();
      fail(checks);
      List<String> heard;
      do {
        heard = failing(probe);
      } while (!heard.equals(checks));
    }

    assertThat(ports.followers().streaming())
        .extracting(Followers.Balancer::said)
        .containsExactly(IN_USE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"ping\":1}\n", "nonsense\n", "a line that never ends "})
  void aReaderThatFloodsIsDroppedAlone(String text) throws Exception {
    Probe<SidecarFact> probe = probe(open(false), Duration.ofSeconds(20));
    probe.ask().join();
    Socket flooder = send(WATCH);
    assertThat(head(read(flooder))).contains("200 OK");

    flooder.getOutputStream().write(text.repeat(60).getBytes(UTF_8));

    await().until(() -> ports.followers().streaming().size() == 1);
    assertThat(failing(probe)).isEmpty();
  }

  @Test
  void fiveThousandHearOfAFaultAndTheNextIsRefusedAtOnce() throws Exception {
    open(false);
    String slow = WATCH.replace("balancer=true", "heartbeatMillis=4000");
    List<BufferedReader> readers = new ArrayList<>();
    for (int i = 0; i < 5000; i++) {
      readers.add(read(send(slow)));
      assertThat(head(readers.get(i))).contains("200 OK");
    }

    assertThat(Endpoints.say(ports.http, slow)).contains("503", "no room for another reader");
    fail(List.of("informer-sync"));

    assertThat(readers).allMatch(one -> one.lines().anyMatch(l -> l.contains("informer-sync")));
  }

  @Test
  void aFloodOfNewConnectionsEvictsNeitherAReaderNorAnOldBalancer() throws Exception {
    Probe<SidecarFact> probe = probe(open(false), Duration.ofSeconds(20));
    probe.ask().join();
    Socket poller = send(OLD_POLL);
    BufferedReader answers = read(poller);
    assertThat(head(answers)).contains("200 OK");

    for (int i = 0; i < 1500; i++) {
      send("GET /");
      if (i % 100 == 0) {
        poller.getOutputStream().write(OLD_POLL.getBytes(UTF_8));
        assertThat(head(answers)).contains("200 OK");
      }
    }

    assertThat(ports.followers().polling()).hasSize(1);
    assertThat(ports.followers().streaming()).hasSize(1);
  }

  @Test
  void aBalancerWhoseStreamEndedIsRememberedUntilItIsBackOrForFiveMinutes() throws Exception {
    open(false);
    for (boolean returns : List.of(true, false)) {
      Socket stream = send(WATCH);
      head(read(stream));
      assertThat(ports.followers().lost()).isEmpty();

      stream.close();

      await().until(() -> ports.followers().lost().size() == 1);
      sim.run(returns ? 0 : 301_000);
    }
    assertThat(ports.followers().lost()).isEmpty();
  }

  @Test
  void anOldSidecarIsPolled() throws BindFailure {
    Ports old = new Ports("old");
    opened.add(old);
    Reply facts = sidecars().get(a, "/v1/facts");
    old.listen("test", ports.http, Ports.http(request -> facts));
    Probe<SidecarFact> probe = probe(null, Duration.ofSeconds(20));

    for (int i = 0; i < 3; i++) {
      SidecarFact fact = probe.ask().join();
      assertThat(fact.push()).isNull();
      assertThat(requireNonNull(fact.report()).time())
          .isEqualTo(new Gson().fromJson(facts.body(), SidecarReport.class).time());
    }
  }

  @Test
  void aStreamThatGoesQuietIsASilentSidecar() throws IOException {
    try (ServerSocket quiet = new ServerSocket()) {
      quiet.bind(ports.http);
      Probe<SidecarFact> probe = probe(null, Duration.ofSeconds(2));
      CompletableFuture<SidecarFact> first = probe.ask();
      Socket stream = quiet.accept();
      opened.add(stream);
      head(read(stream));
      String facts = sidecars().get(a, "/v1/facts").body().strip().substring(1);
      stream
          .getOutputStream()
          .write(
              ("HTTP/1.1 200 OK\r\nJoingate-Heartbeat-Millis: 250\r\n\r\n{\"uptimeMillis\":1,"
                      + facts
                      + "\n")
                  .getBytes(UTF_8));
      assertThat(first.join().push()).isNotNull();

      assertThat(requireNonNull(probe.ask().join().failure()).detail())
          .startsWith("no answer from the sidecar");
    }
  }

  /** Opens the sidecar's port, and gives what a balancer needs to trust it. */
  private @Nullable CredentialStore open(boolean secure) throws BindFailure {
    if (!secure) {
      ports.open(sidecars().control(a), null, null);
      return null;
    }
    TestPki authority = TestPki.ca("CN=sidecars");
    TestPki leaf = authority.leaf("CN=sidecar").names("kubernetes").issue();
    Path cert = leaf.writeCert(dir.resolve("sidecar.crt"));
    Path key = leaf.writeKey(dir.resolve("sidecar.key"));
    ports.open(sidecars().control(a), null, new CredentialFiles.Pem(cert, cert, key));
    Path ca = authority.writeCert(dir.resolve("ca.crt"));
    return CredentialStore.open(
        new CredentialFiles(new CredentialFiles.Pem(ca, null, null), null, null));
  }

  private Probe<SidecarFact> probe(@Nullable CredentialStore trust, Duration deadline) {
    NetworkProbes probes = new NetworkProbes(trust);
    opened.add(probes);
    Target target = new Target(ports.http, List.of(), deadline);
    return probes.sidecarStream(target, Duration.ofMillis(250), () -> IN_USE);
  }

  private void fail(List<String> checks) {
    a.failing = checks;
    sim.run(500);
  }

  private static List<String> failing(Probe<SidecarFact> probe) {
    SidecarFact fact = probe.ask().join();
    assertThat(fact.failure()).isNull();
    return requireNonNull(requireNonNull(fact.report()).apiserver()).fact().failingChecks();
  }

  private Socket send(String request) throws IOException {
    Socket socket = Endpoints.connect(ports.http);
    opened.add(socket);
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return socket;
  }

  private static BufferedReader read(Socket socket) throws IOException {
    return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8), 512);
  }

  /** All up to the next empty line. */
  private static String head(BufferedReader lines) {
    return String.join("\n", lines.lines().takeWhile(line -> !line.isEmpty()).toList());
  }
}

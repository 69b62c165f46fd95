package dev.joingate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.admin.Json;
import dev.joingate.doctor.Diagnosis;
import dev.joingate.doctor.Finding;
import dev.joingate.doctor.Unchecked;
import dev.joingate.probes.ApiserverFact;
import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.SidecarReport;
import dev.joingate.probes.testing.FakeApiserver;
import dev.joingate.probes.testing.FakeServer;
import dev.joingate.probes.testing.TestPki;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class DoctorCommandTest extends OnSite {
  @Test
  void aHealthyClusterGivesNoFindingAndLeavesNoTraceOnTheServers() {
    Site.Ran ran = site.run("doctor");
    assertThat(ran.exit()).as(ran.out()).isZero();
    assertThat(ran.out()).contains("Not checked:", "add --endpoint ADDRESS", "No findings;");
    assertThat(ran.out()).doesNotContain("certificates:");
    assertThat(all().flatMap(server -> server.sniNames().stream())).isEmpty();
    assertThat(all().mapToInt(FakeServer::failedHandshakes).sum()).isZero();
  }

  @Test
  void namesTheLastResortWhereItIsOffAndWouldHelp() {
    site.startAndAdmitAll().close();
    site.etcds.forEach(FakeServer::stop);
    assertThat(site.run("doctor").out()).contains("ERROR no-server", "last-resort = true");
  }

  @Test
  void namesADeadMemberWithTheCommandThatRemovesIt() {
    site.etcds.get(2).stop();
    Site.Ran ran = site.run("doctor");
    assertThat(ran.exit()).isEqualTo(1);
    assertThat(ran.out()).startsWith("ERROR dead-member: member 3 ");
    assertThat(ran.out().lines().map(String::strip))
        .contains("joingate member remove 3 --config " + site.config);
  }

  @Test
  void anEndpointOfAnotherClusterIsNamedAndIsSentNothing() {
    FakeApiserver stranger = site.own(new FakeApiserver(TestPki.ca("other-ca").leaf("x").issue()));
    stranger.start(site.host(102), 0);
    Diagnosis diagnosis = diagnose("--endpoint", "https://" + Site.text(stranger.address()));
    assertThat(diagnosis.findings())
        .extracting(Finding::id)
        .containsExactly(
            "endpoint-other-cluster", "endpoint-unreachable", "certificate-name-missing");
    assertThat(diagnosis.findings().get(2).evidence()).hasSize(6);
    assertThat(stranger.requests()).isEmpty();
    assertThat(stranger.sniNames()).isEmpty();
  }

  @Test
  void endsWithItsReasonsWhenEveryServerRefusesOrHangs() {
    all().forEach(FakeServer::freeze);
    site.apiservers.get(0).stop();
    Diagnosis diagnosis = diagnose();
    assertThat(diagnosis.findings()).extracting(Finding::id).containsExactly("no-server");
    assertThat(diagnosis.unchecked())
        .extracting(Unchecked::id)
        .contains("certificates", "etcd", "nodes", "clocks");
  }

  @Test
  void oneMissedProbeCondemnsNobody() {
    all().forEach(server -> server.delay(Duration.ofHours(1)));
    CompletableFuture<Diagnosis> diagnosis = CompletableFuture.supplyAsync(this::diagnose);
    Site.eventually(() -> assertThat(all()).noneMatch(server -> server.requests().isEmpty()));
    all().forEach(server -> server.delay(Duration.ZERO));
    assertThat(diagnosis.join().findings()).isEmpty();
  }

  @Test
  void withSidecarsItNeedsNoSecretAndStillReadsClocksAndCertificates() throws IOException {
    int sidecarPort = startSidecar(3_600_000);
    FakeApiserver apiserver = site.apiservers.get(0);
    FakeApiserver balancer = site.own(new FakeApiserver(TestPki.ca("other-ca").leaf("x").issue()));
    balancer.start(site.host(102), 0);
    TestPki.write(
        site.config,
        """
        distribution = kubeadm, evidence = sidecar, state-dir = state, servers = ["%s"]
        listeners.api { bind = "%s", server-port = %d }
        probes.sidecar-port = %d
        """
            .formatted(site.host(1), Site.text(site.api), apiserver.port(), sidecarPort));
    assertThat(diagnose("--endpoint", Site.text(balancer.address())).findings())
        .extracting(Finding::id)
        .containsExactly("endpoint-other-cluster", "certificate-name-missing", "clock-skew");
    assertThat(apiserver.requests())
        .allMatch(seen -> (seen.authorization() + seen.client()).isEmpty());
    assertThat(site.etcds.get(0).connections()).isZero();
  }

  @Test
  void behindAStoppedSidecarItAsksThePortItselfAndAdvisesStartingIt() throws IOException {
    TestPki.write(
        site.config,
        """
        distribution = kubeadm, evidence = sidecar, state-dir = state, servers = ["%s", "%s"]
        listeners.api { bind = "%s", server-port = %d }
        probes.sidecar-port = %d
        """
            .formatted(
                site.host(1),
                site.host(2),
                Site.text(site.api),
                site.apiservers.get(0).port(),
                startSidecar(0)));

    Diagnosis diagnosis = diagnose();

    assertThat(site.apiservers.get(1).requests()).isNotEmpty();
    assertThat(diagnosis.toString())
        .contains("systemctl start joingate-sidecar")
        .doesNotContain("none could be read");
  }

  @Test
  void withADataDirItLooksWhereASidecarWould() {
    Path dataDir = site.config.resolveSibling("moved");

    Site.Ran ran = Site.main("doctor", "--distribution", "rke2", "--data-dir", dataDir.toString());

    assertThat(ran.out() + ran.err()).contains(dataDir + "/server/tls");
  }

  @Test
  void withoutCredentialsItAsksTheSidecars() throws IOException {
    site.edit("probes {", "probes { sidecar-port = " + startSidecar(0) + ",");
    Files.delete(site.dir.resolve("client.key"));
    Diagnosis diagnosis = diagnose();
    // This file configures a balancer that probes directly, and so does need them.
    assertThat(diagnosis.findings()).extracting(Finding::id).startsWith("credentials-unusable");
    assertThat(diagnosis.toString()).contains("sidecar-unreachable");
  }

  @Test
  void withNeitherCredentialsNorSidecarsItStopsAtThat() throws IOException {
    site.edit("probes {", "probes { sidecar-port = " + site.freePort(1).getPort() + ",");
    Files.delete(site.dir.resolve("client.key"));
    Diagnosis diagnosis = diagnose();
    assertThat(diagnosis.findings())
        .singleElement()
        .asString()
        .contains("credentials-unusable", "client.key", "the sidecar on m1");
    assertThat(diagnosis.summary()).contains("Nothing else was checked");
  }

  @Test
  void comparesItsDrainsWithARunningPartners() throws IOException {
    site.startAndAdmitAll();
    assertThat(site.run("drain", "m2").exit()).isZero();
    String partner = "http://" + Site.text(site.admin);
    assertThat(diagnose("--partner", partner).findings()).isEmpty();

    Path other = site.dir.resolve("other.conf");
    Files.writeString(other, Files.readString(site.config) + "state-dir = other-state\n");
    Site.Ran ran = Site.main("doctor", "--config", other.toString(), "--partner", partner);
    assertThat(ran.out()).contains("drains-differ: m2", "has not drained it");
  }

  @ParameterizedTest
  @CsvSource({
    "--partner, a b, is not an address",
    "--name, m4, --joining ADDRESS",
    "--joining, 192.0.2, is not an address",
    "--joining, 0.0.0.0, is not an address",
    "--endpoint, a b, is not an address",
    "--endpoint, lb:99999, is not an address",
    "--etcd-quota, lots, such as 8GiB",
    "--etcd-quota, 8, such as 8GiB",
    "--kubeconfig, no-such-file, no-such-file"
  })
  void aWrongOptionIsRefusedBeforeAnyServerIsAsked(String option, String value, String says) {
    Site.Ran ran = site.run("doctor", option, value);
    assertThat(ran.exit()).isEqualTo(2);
    assertThat(ran.err()).contains(says);
    assertThat(all().mapToInt(FakeServer::connections).sum()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "K8s.Example.NET., k8s.example.net,",
    "https://192.0.2.1:9345/, 192.0.2.1, 9345",
    "2001:DB8:0::1, 2001:db8::1,",
    "[2001:db8::1]:6443, 2001:db8::1, 6443"
  })
  void readsAnAddressAsPeoplePasteIt(String text, String host, @Nullable Integer port) {
    assertThat(HostOption.parse("--endpoint", text)).isEqualTo(new HostOption(host, port));
  }

  /** The sidecar of m1, a cluster of one. Returns its port. */
  private int startSidecar(long aheadMillis) throws IOException {
    EtcdMember only = new EtcdMember("e1", "m1", false, List.of(), List.of());
    EtcdView view =
        new EtcdView(
            "s",
            "c1",
            "e1",
            false,
            "e1",
            true,
            9,
            List.of(only),
            List.of(),
            new EtcdView.Storage("3.5.16", 9, 9, 9, 9));
    com.sun.net.httpserver.HttpServer sidecar =
        com.sun.net.httpserver.HttpServer.create(new InetSocketAddress(site.host(1), 0), 0);
    sidecar.createContext(
        "/v1/facts",
        exchange -> {
          SidecarReport report =
              new SidecarReport(
                  SidecarReport.VERSION,
                  System.currentTimeMillis() + aheadMillis,
                  "kubeadm",
                  List.of("etcd", "control-plane"),
                  Set.of("ca"),
                  new SidecarReport.Aged<>(
                      new ApiserverFact(null, 200, List.of()), 1, 0, -500, 500),
                  new SidecarReport.Aged<>(EtcdFact.of(view), 1, 0, -500, 500),
                  null);
          byte[] body = Json.LINE.toJson(report).getBytes(UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    sidecar.start();
    site.own(() -> sidecar.stop(0));
    return sidecar.getAddress().getPort();
  }

  private Diagnosis diagnose(String... options) {
    Site.Ran ran =
        site.run(
            Stream.concat(Stream.of("doctor", "--json"), Stream.of(options))
                .toArray(String[]::new));
    return Json.LINE.fromJson(ran.out(), Diagnosis.class);
  }

  private Stream<FakeServer> all() {
    return Stream.of(site.apiservers, site.supervisors, site.etcds).flatMap(List::stream);
  }
}

package dev.joingate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.admin.Json;
import dev.joingate.config.Distribution;
import dev.joingate.config.Machine;
import dev.joingate.doctor.Diagnosis;
import dev.joingate.doctor.Finding;
import dev.joingate.doctor.Unchecked;
import dev.joingate.probes.Target;
import dev.joingate.probes.testing.FakeApiserver;
import dev.joingate.probes.testing.FakeHttpServer;
import dev.joingate.probes.testing.FakeServer;
import dev.joingate.probes.testing.TestPki;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class DoctorCommandTest extends OnSite {
  private static final String NO_NODES = FakeHttpServer.response(200, "{\"items\":[]}");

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
  void onAServerTheAdminListsTheNodes() {
    TestPki ca = TestPki.ca("server-ca");
    FakeApiserver apiserver =
        site.own(new FakeApiserver(ca.leaf("api").names("kubernetes").issue()));
    apiserver.start(site.host(9), 0);
    apiserver.answerVerbatim(NO_NODES);
    Target target = new Target(apiserver.address(), List.of(), Duration.ofSeconds(30));
    NodeAccess access =
        new NodeAccess(null, null, Distribution.RKE2, new Machine(site.dir, Map.of(), "m1"));
    assertThat(access.read(target).list()).isNull();

    Path tls = site.dir.resolve("var/lib/rancher/rke2/server/tls");
    TestPki admin = ca.leaf("system:admin").issue();
    ca.writeCert(tls.resolve("server-ca.crt"));
    admin.writeCert(tls.resolve("client-admin.crt"));
    admin.writeKey(tls.resolve("client-admin.key"));
    apiserver.requireClientsOf(ca);
    assertThat(access.read(target).list()).isNotNull();
    assertThat(apiserver.requests())
        .extracting(FakeServer.Seen::client)
        .containsExactly("CN=system:admin");
  }

  @ParameterizedTest
  @CsvSource({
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

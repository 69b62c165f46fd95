package dev.joingate.doctor;

import static dev.joingate.doctor.Ward.ENDPOINT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.doctor.Ward.Bed;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Failure;
import dev.joingate.probes.NodeList.Sample;
import dev.joingate.probes.NodeList.ServerNode;
import dev.joingate.probes.PortFact;
import dev.joingate.probes.ShownCertificate.Signer;
import dev.joingate.probes.credentials.CredentialState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each finding beside the nearest state that must not raise it. */
final class RulesTest {
  private static final String NEW = "198.51.100.9";

  /**
   * @param expected every finding in order, "!" marking an error; then "?" and what was not checked
   */
  record Row(String name, Consumer<Ward> spoil, String expected, List<String> says) {
    @Override
    public String toString() {
      return name;
    }

    Diagnosis diagnose() {
      Ward ward = new Ward();
      spoil.accept(ward);
      return ward.diagnose();
    }
  }

  @ParameterizedTest
  @MethodSource("rows")
  void findsExactlyThis(Row row) {
    Diagnosis diagnosis = row.diagnose();
    assertThat(
            Stream.concat(
                    diagnosis.findings().stream().map(one -> (one.isError() ? "!" : "") + one.id()),
                    diagnosis.unchecked().stream().map(one -> "?" + one.id()))
                .collect(Collectors.joining(" ")))
        .as(diagnosis.toString())
        .isEqualTo(row.expected());
    row.says().forEach(text -> assertThat(diagnosis.toString()).contains(text));
    assertThat(diagnosis.findings())
        .noneMatch(one -> one.evidence().isEmpty() || one.fix().isEmpty());
  }

  @Test
  void everyFindingIsProvokedHereAndEverythingIsInTheManual() throws IOException {
    List<Diagnosis> all = rows().map(Row::diagnose).toList();
    List<String> ids = Arrays.stream(Problem.values()).map(Problem::id).toList();
    assertThat(all.stream().flatMap(one -> one.findings().stream()).map(Finding::id))
        .containsAll(ids);
    assertThat(Files.readString(Path.of("../docs/troubleshooting.md")))
        .contains(
            Stream.concat(
                    ids.stream(),
                    all.stream().flatMap(one -> one.unchecked().stream()).map(Unchecked::id))
                .map(id -> "`" + id + "`")
                .toList());
  }

  @Test
  void aWarningFailsACheckUpButNotAJoin() {
    Ward ward = new Ward();
    assertThat(ward.diagnose().ok()).isTrue();
    ward.beds.remove(ward.c);
    assertThat(ward.diagnose().ok()).isFalse();
    ward.joining(NEW, "m9");
    assertThat(ward.diagnose().ok()).isTrue();
    ward.addLearner().stop();
    assertThat(ward.diagnose().ok()).isFalse();
  }

  @Test
  void whatAServerSaysCanNeitherSteerATerminalNorRunInAShell() {
    Ward ward = new Ward();
    Bed gone = ward.add();
    gone.listed = false;
    gone.stop();
    gone.node =
        new ServerNode("x'; echo $HOME", List.of("\u001b[2J\n" + "y".repeat(9000)), true, true, "");
    Finding finding = ward.diagnose().findings().get(1);
    assertThat(finding.fix().get(0).commands())
        .containsExactly("kubectl delete node 'x'\\''; echo $HOME'");
    assertThat(finding.toString()).doesNotContain("\u001b", "\n").hasSizeLessThan(1200);
  }

  static Stream<Row> rows() {
    return Stream.of(members(), peers(), clusters(), certificates(), endpoint(), nodes(), upkeep())
        .flatMap(List::stream);
  }

  private static List<Row> members() {
    String away = " no-spare-failure ?certificates ?clocks";
    return List.of(
        row("a healthy cluster", w -> {}, ""),
        row("a new server may join", w -> w.joining(NEW, "m9"), "", "Nothing that was checked"),
        row("a join with no name", w -> w.joining(NEW, null), "?joining-name"),
        row(
            "a dead member",
            w -> w.c.stop(),
            "!dead-member" + away,
            "joingate member remove e3 --config my.conf"),
        row(
            "re-created at its address",
            w -> {
              w.c.stop();
              w.joining(w.c.address, "m9");
            },
            "!stale-member" + away,
            "e3 still holds the address of"),
        row(
            "re-created under its name",
            w -> {
              w.c.stop();
              w.joining(NEW, "M3");
            },
            "!stale-member" + away,
            "e3 still holds the name of"),
        row("a name that only starts alike", w -> w.joining(NEW, "m"), ""),
        row("a live member's name", w -> w.joining(NEW, "m2"), "!name-taken", "node-name"),
        row("a member asks to join", w -> w.joining(w.b.address, "m2"), "already-member"),
        row(
            "a member that refuses our credentials is not called dead",
            w -> w.c.failure = new Failure(Failure.Kind.CREDENTIALS_REJECTED, "no"),
            "!credentials-unusable ?member"),
        row(
            "a learner that never started",
            w -> {
              Bed d = w.addLearner();
              d.memberName = "";
              d.stop();
            },
            "!learner-unstarted peer-port-closed ?certificates ?clocks",
            "has never started",
            "seen from lb1"),
        row(
            "a learner behind",
            w -> w.addLearner().raftIndex = 899,
            "!learner-behind",
            "899 of the voters' 1000"),
        row("a learner with no leader", w -> w.addLearner().quorum = false, "!learner-behind"),
        row(
            "a learner that has caught up",
            w -> w.addLearner().raftIndex = 900,
            "learner-not-promoted",
            "member promote e4"),
        row(
            "a dead member, by sidecars",
            w -> {
              w.sidecars = true;
              w.c.stop();
            },
            "!dead-member no-spare-failure ?certificates ?etcd-certificates ?clocks",
            "On m1",
            "[joingate member remove e3]"),
        row("healthy, by sidecars", w -> w.sidecars = true, "?etcd-certificates"),
        row(
            "an external datastore",
            w -> {
              w.moreSettings = "datastore = external";
              w.beds.forEach(bed -> bed.roles = "control-plane");
            },
            "?etcd"));
  }

  private static List<Row> peers() {
    return List.of(
        row("a lone server", Ward::alone, "?peer-urls"),
        row(
            "a second server may join",
            w -> {
              w.alone();
              w.joining(NEW, "m9");
            },
            ""),
        row(
            "a peer URL on another network",
            w -> {
              w.alone();
              w.joining(NEW, "m9");
              w.a.peerUrl = "https://203.0.113.1:2380";
            },
            "peer-url-other-network",
            "node-ip"),
        row(
            "a loopback peer URL",
            w -> {
              w.alone();
              w.joining(NEW, "m9");
              w.a.peerUrl = "https://localhost:2380";
            },
            "!peer-url-other-network"),
        row(
            "voters with a network of their own",
            w -> {
              w.joining(NEW, "m9");
              w.beds.forEach(bed -> bed.peerUrl = bed.peerUrl.replace("198.51.100", "203.0.113"));
            },
            ""),
        row(
            "a learner on another network",
            w -> {
              Bed d = w.addLearner();
              d.peerUrl = "https://203.0.113.4:2380";
              d.stop();
            },
            "!learner-unstarted peer-url-other-network ?certificates ?clocks"),
        row(
            "a peer port closed to the joiner",
            w -> {
              w.alone();
              w.joining(NEW, "m9");
              w.here = Set.of(NEW);
              w.a.peerPortOpen = false;
            },
            "!peer-port-closed",
            "nc -vz 198.51.100.1 2380"),
        row(
            "one peer port closed to the balancer",
            w -> {
              w.joining(NEW, "m9");
              w.a.peerPortOpen = false;
            },
            "peer-port-closed"),
        row(
            "all peer ports closed to the balancer",
            w -> {
              w.joining(NEW, "m9");
              w.beds.forEach(bed -> bed.peerPortOpen = false);
            },
            "?peer-urls"),
        row("peer ports are left alone with no join", w -> w.a.peerPortOpen = false, ""));
  }

  private static List<Row> clusters() {
    String blind = " ?certificates ?etcd ?nodes ?clocks";
    return List.of(
        row(
            "a second cluster",
            w -> {
              Bed d = w.add();
              d.cluster = "c2";
              d.node = null;
            },
            "!two-clusters",
            "joingate adopt 198.51.100.4 --config my.conf",
            "rke2-killall.sh"),
        row(
            "two clusters of one size",
            w -> {
              w.beds.remove(w.c);
              w.b.cluster = "c2";
            },
            "!two-clusters !no-server ?etcd ?nodes",
            "adopt 198.51.100.1",
            "adopt 198.51.100.2"),
        row(
            "no quorum",
            w -> {
              w.a.quorum = false;
              w.b.stop();
              w.c.stop();
            },
            "!no-quorum !no-server ?certificates ?etcd ?clocks",
            "rke2 server --cluster-reset"),
        row(
            "nothing answers",
            w -> w.beds.forEach(Bed::stop),
            "!no-server" + blind,
            "m3 (198.51.100.3)"),
        row(
            "an apiserver that is not ready",
            w -> w.b.readyz = 500,
            "server-out",
            "apiserver-not-ready"),
        row(
            "a listed server that has yet to join",
            w -> {
              Bed d = w.add();
              d.listed = false;
              d.node = null;
              d.stop();
              w.joining(d.address, d.name);
            },
            "?certificates ?clocks"));
  }

  private static List<Row> certificates() {
    Consumer<Ward> lacking = w -> w.b.show("other.example.net", 300, Signer.OUR_CA);
    String missing = "!certificate-name-missing";
    return List.of(
        row(
            "a missing name",
            lacking,
            missing,
            "m2 (198.51.100.2), port 6443: valid for",
            "tls-san+: [\"k8s.example.net\"]",
            "restart rke2-server"),
        row(
            "a missing name on K3s",
            lacking.andThen(w -> w.distribution = "k3s"),
            missing,
            "/etc/rancher/k3s/",
            "restart k3s"),
        row(
            "a missing name on kubeadm",
            lacking.andThen(w -> w.distribution = "kubeadm"),
            missing,
            "certSANs"),
        row(
            "a missing name on Kubespray",
            lacking.andThen(w -> w.distribution = "kubespray"),
            missing,
            "supplementary_addresses_in_ssl_keys"),
        row("a wildcard", w -> w.b.show("*.example.net", 300, Signer.OUR_CA), ""),
        row("a wildcard too high up", w -> w.b.show("*.net", 300, Signer.OUR_CA), missing),
        row("no endpoint", lacking.andThen(w -> w.endpoint = null), "?endpoint"),
        row(
            "another CA",
            w -> {
              w.c.show(ENDPOINT, 300, Signer.OTHER_CA);
              w.c.failure = new Failure(Failure.Kind.UNTRUSTED_CERTIFICATE, "no");
            },
            "!other-ca ?member",
            "issued by CN=other"),
        row(
            "another CA, by sidecars",
            w -> {
              w.sidecars = true;
              w.c.show(ENDPOINT, 300, Signer.OTHER_CA);
              w.c.readyz = 500;
            },
            "!other-ca ?etcd-certificates"),
        row(
            "29 days left",
            w -> w.a.show(ENDPOINT, 29, Signer.OUR_CA),
            "certificate-expiry",
            "rke2 certificate rotate"),
        row("31 days left", w -> w.a.show(ENDPOINT, 31, Signer.OUR_CA), ""),
        row("expired", w -> w.a.show(ENDPOINT, -1, Signer.OUR_CA), "!certificate-expiry"),
        row(
            "our own runs out",
            w ->
                w.credentials =
                    new CredentialState(
                        true,
                        List.of(),
                        List.of(
                            new CredentialState.Expiry(
                                "etcd client certificate",
                                Path.of("c.crt"),
                                Ward.NOW.plusSeconds(9))),
                        Set.of()),
            "certificate-expiry",
            "c.crt"));
  }

  private static List<Row> endpoint() {
    Consumer<Ward> unready = w -> w.c.readyz = 500;
    return List.of(
        row(
            "a balancer that reaches an unready server",
            unready.andThen(w -> w.endpointReaches(w.a, w.b, w.c)),
            "!endpoint-unadmitted-server server-out",
            "1 of 3 connections reached m3"),
        row(
            "a balancer that avoids it",
            unready.andThen(w -> w.endpointReaches(w.a, w.b)),
            "server-out"),
        row(
            "a balancer that sticks to one",
            unready.andThen(w -> w.endpointReaches(w.a, w.a)),
            "server-out ?endpoint-routing"),
        row(
            "servers with one certificate",
            unready.andThen(
                w -> {
                  w.c.certificate = w.a.certificate;
                  w.endpointReaches(w.a, w.b);
                }),
            "server-out ?endpoint-routing"),
        row(
            "an unlisted server",
            w -> w.endpointReaches(w.a, new Bed(7)),
            "!endpoint-unadmitted-server",
            "198.51.100.7"),
        row(
            "a server that only doctor cannot reach",
            w -> {
              w.c.failure = Ward.SILENT;
              w.endpointReaches(w.a, w.c);
            },
            "!dead-member no-spare-failure ?certificates ?endpoint-routing ?clocks"),
        row(
            "another cluster",
            w -> {
              Bed x = new Bed(7);
              x.show(ENDPOINT, 9, Signer.OTHER_CA);
              w.endpointReaches(w.a, x);
            },
            "!endpoint-other-cluster"),
        row(
            "connections that fail",
            w -> {
              w.endpointReaches(w.a);
              w.reached.add(PortFact.failed(Ward.REFUSED));
            },
            "!endpoint-unreachable",
            "1 of 2 connections"));
  }

  private static List<Row> nodes() {
    Sample one = new Sample(1, List.of("m1"));
    Sample all = new Sample(3, List.of("m1"));
    return List.of(
        row(
            "a tainted Node",
            w -> {
              w.uninitialized = one;
              w.withoutProviderId = one;
            },
            "node-uninitialized"),
        row(
            "one Node with no id",
            w -> w.withoutProviderId = one,
            "node-without-provider-id",
            "kubectl patch node m1"),
        row(
            "no ids, and a cloud controller",
            w -> {
              w.withoutProviderId = all;
              w.cloudController = true;
            },
            "node-without-provider-id",
            "m1 and 2 more"),
        row(
            "no ids, and no cloud",
            w -> {
              w.withoutProviderId = all;
              w.cloudController = false;
            },
            ""),
        row("no ids, and no right to see Leases", w -> w.withoutProviderId = all, "?provider-ids"),
        row(
            "no right to list Nodes",
            w -> w.nodesFailure = new Failure(Failure.Kind.CREDENTIALS_REJECTED, "HTTP 403"),
            "?nodes",
            "--kubeconfig"),
        row("no server has a Node", w -> w.beds.forEach(bed -> bed.node = null), "?server-nodes"),
        row(
            "a Node left behind",
            w -> {
              Bed d = w.add();
              d.listed = false;
              d.stop();
            },
            "server-out node-without-member ?certificates ?clocks",
            "kubectl delete node m4"),
        row("a member with no Node", w -> w.c.node = null, "member-without-node"),
        row(
            "a Node known by its address alone",
            w -> {
              w.distribution = "kubespray";
              w.c.memberName = "etcd3";
              w.c.node = new ServerNode("x", List.of(w.c.address), true, false, "");
            },
            ""),
        row(
            "Kubespray's separate etcd host",
            w -> {
              w.distribution = "kubespray";
              w.c.roles = "etcd";
              w.c.node = null;
            },
            ""),
        row(
            "an etcd-only server listed with both roles",
            w -> w.c.node = new ServerNode("m3", List.of(), false, true, ""),
            "roles-mismatch",
            "roles = [etcd] }"),
        row(
            "an etcd-only server listed as such",
            w -> {
              w.c.roles = "etcd";
              w.c.node = new ServerNode("m3", List.of(), false, true, "");
            },
            ""),
        row(
            "a member listed without etcd",
            w -> w.c.roles = "control-plane",
            "roles-mismatch ?member"));
  }

  private static List<Row> upkeep() {
    return List.of(
        row("two voters", w -> w.beds.remove(w.c), "no-spare-failure even-voters"),
        row("four voters", Ward::add, "even-voters"),
        row(
            "four of five voters",
            w -> {
              w.add();
              w.add().stop();
            },
            "!dead-member ?certificates ?clocks"),
        row(
            "NOSPACE",
            w -> w.alarms.add(new EtcdView.Alarm("e2", "NOSPACE")),
            "!etcd-alarm",
            "defrag",
            "alarm disarm"),
        row(
            "CORRUPT",
            w -> w.alarms.add(new EtcdView.Alarm("e2", "CORRUPT")),
            "!etcd-alarm",
            "CORRUPT"),
        row(
            "80% of the quota",
            w -> w.b.mebibytes = 1639, "database-near-quota", "quota-backend-bytes=4294967296"),
        row("just under 80%", w -> w.b.mebibytes = 1638, ""),
        row("a raised quota", w -> w.b.mebibytes = 3000, "?database-size"),
        row(
            "a given quota",
            w -> {
              w.b.mebibytes = 3000;
              w.quota = 8L << 30;
            },
            ""),
        row(
            "a clock ahead",
            w -> w.b.aheadMillis = 90_000,
            "clock-skew",
            "clock of m2",
            "90 s ahead"),
        row("a clock within what a date can tell", w -> w.b.aheadMillis = 2400, ""),
        row(
            "our own clock",
            w -> w.beds.forEach(bed -> bed.aheadMillis = 60_000),
            "clock-skew",
            "this machine (lb1)",
            "60 s behind"),
        row(
            "a sidecar's clock",
            w -> {
              w.sidecars = true;
              w.a.aheadMillis = -5000;
            },
            "clock-skew ?etcd-certificates",
            "5 s behind"));
  }

  private static Row row(String name, Consumer<Ward> spoil, String expected, String... says) {
    return new Row(name, spoil, expected, List.of(says));
  }
}

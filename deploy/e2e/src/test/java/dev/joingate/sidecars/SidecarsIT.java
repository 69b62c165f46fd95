package dev.joingate.sidecars;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.config.Distribution;
import dev.joingate.fixture.Client;
import dev.joingate.fixture.ControlPlane;
import dev.joingate.fixture.Joingate;
import dev.joingate.fixture.Reply;
import dev.joingate.fixture.Server;
import dev.joingate.fixture.Sidecar;
import dev.joingate.fixture.Traffic;
import dev.joingate.fixture.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * The life of a third server, behind four balancers at once: joingate with no secret, and HAProxy
 * on each recipe. To save starting clusters, each step goes on from the one before.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SidecarsIT {
  /** Longer than any of the balancers takes to start using a server that passes. */
  private static final Duration A_WHILE = Duration.ofMillis(1500);

  private final ControlPlane plane = new ControlPlane("sidecars", Distribution.RKE2);
  private final List<Server> founders = plane.servers(2);
  private final List<Server> all = plane.servers(3);
  private final Server third = plane.server(3);
  private final Client client = plane.client(plane.subnet().balancer());
  private final List<Haproxy> haproxies = new ArrayList<>();
  private Haproxy byAgent;
  private Sidecar sidecar;
  private Joingate joingate;

  @BeforeAll
  void start(@TempDir Path dir) throws IOException {
    int[] ports = plane.subnet().sparePorts(8);
    for (Server server : all) {
      String agent = "checks.agent-bind = \"%s:%d\"".formatted(server.address(), ports[1]);
      sidecar = new Sidecar(plane, server, all, ports[0], agent);
      sidecar.start();
    }
    for (String recipe : List.of("http", "agent", "central")) {
      int own = 2 + 2 * haproxies.size();
      haproxies.add(
          new Haproxy(plane, recipe, dir, ports[own], ports[own + 1], ports[0], ports[1]));
    }
    byAgent = haproxies.get(1);
    joingate =
        plane
            .joingate()
            .servers(all)
            .credentials("")
            .set("evidence = sidecar")
            .set("probes.sidecar-port = " + ports[0])
            .set("checks.bind = \"%s:%d\"".formatted(plane.subnet().balancer(), ports[0]))
            .start();
    sidecar.awaitReason("credentials-missing");
    plane.found(2);
    joingate.awaitAdmitted(founders);
  }

  @AfterAll
  void stop() {
    plane.close();
  }

  @Test
  @Order(1)
  void aJoinerGetsNothingFromTheMomentHaproxyStartsThoughItsSidecarHangs() {
    third.startSupervisor();
    assertThat(third.direct().register().server()).isEqualTo(third.name());
    sidecar.process().freeze();

    List<Traffic<Reply>> early =
        haproxies.stream()
            .flatMap(haproxy -> Collections.nCopies(3, haproxy.registrationPort).stream())
            .map(port -> new Traffic<>(Duration.ofMillis(50), () -> client.get(port, "/ping")))
            .toList();
    haproxies.forEach(Haproxy::start);
    haproxies.forEach(haproxy -> haproxy.await(3, "DOWN"));
    sidecar.process().thaw();

    assertThat(early.stream().flatMap(traffic -> traffic.stop().stream()).map(Reply::server))
        .doesNotContain(third.name())
        .containsAnyOf(founders.get(0).name(), founders.get(1).name());
  }

  @Test
  @Order(2)
  void aJoinerIsNeverSentToItself() {
    awaitOut("apiserver-unreachable");

    assertServedBy(client.from(third), everyPort(), founders);
  }

  @Test
  @Order(3)
  void aHalfJoinedServerGetsNothing() {
    plane.addLearner(third);

    assertServedBy(client, everyPort(), founders);
  }

  @Test
  @Order(4)
  void aLearnerWithAReadyApiserverGetsNothingUntilItVotes() {
    third.startEtcd(plane.members(), "--initial-cluster-state=existing");
    third.startApiserver(founders);
    third.awaitReady();
    awaitOut("etcd-learner");
    assertServedBy(client, everyPort(), founders);
    assertThat(byAgent.command("show stat")).contains("etcd-learner");

    plane.promote(third);

    assertServedBy(client, everyPort(), all);
  }

  @Test
  @Order(5)
  void aServerWhoseSidecarIsReplacedStaysInAndOneWhoseSidecarIsDeadGetsNothing() {
    joingate.awaitAdmitted(all);
    int before = joingate.process().log().size();
    List<List<String>> falls = haproxies.stream().map(haproxy -> haproxy.falls(3)).toList();

    assertThat(sidecar.takeOver()).isZero();

    assertServedBy(client, everyPort(), all);
    assertThat(joingate.process().log().stream().skip(before))
        .noneMatch(line -> line.contains(third.address()) && line.contains("-> out"));
    assertThat(haproxies).map(haproxy -> haproxy.falls(3)).isEqualTo(falls);

    sidecar.process().kill();

    joingate.awaitOut(third, "sidecar-unreachable");
    haproxies.forEach(haproxy -> haproxy.await(3, "DOWN"));
    assertServedBy(client, everyPort(), founders);

    sidecar.start();
    joingate.awaitAdmitted(all);
    haproxies.forEach(haproxy -> haproxy.await(3, "UP"));
  }

  @Test
  @Order(6)
  void theAgentCarriesADrainAndNeverCancelsTheOperatorsOwn() {
    List<Integer> ports = List.of(byAgent.apiPort, byAgent.registrationPort);
    byAgent.setState(2, "drain");

    sidecar.order("drain").orThrow();
    byAgent.await(3, "DRAIN");
    assertServedBy(client, ports, plane.servers(1));

    sidecar.order("undrain").orThrow();
    byAgent.await(3, "UP");
    assertServedBy(client, ports, List.of(plane.server(1), third));

    byAgent.setState(2, "ready");
  }

  @Test
  @Order(7)
  void aRemovedMemberGetsNothingThoughItsApiserverStaysReady() {
    plane.remove(third);

    awaitOut("etcd-not-member", "etcd-unreachable");
    haproxies.forEach(haproxy -> haproxy.await(3, "DOWN"));
    third.awaitReady();
    assertServedBy(client, everyPort(), founders);
  }

  @Test
  @Order(8)
  void aResetServerGetsNothingDespiteItsIds() {
    third.wipe();
    plane.startLearner(third);
    plane.promote(third);
    // A later write puts the promotion on its disk; etcd cannot reset what it knows as a learner.
    assertThat(plane.server(1).direct().createNamespace("promoted").ok()).isTrue();
    third.awaitQuorum();

    third.resetCluster();

    awaitOut("foreign-cluster");
    assertServedBy(client, everyPort(), founders);
  }

  @Test
  @Order(9)
  void aReimagedMemberRegistersWithTheOthers() {
    third.wipe();
    third.startSupervisor();

    awaitOut("apiserver-unreachable");
    assertServedBy(client.from(third), everyPort(), founders);
  }

  @Test
  @Order(10)
  void aServerThatFoundedItsOwnClusterGetsNothing() {
    third.foundAlone();
    assertThat(third.direct().api().ok()).isTrue();

    awaitOut("foreign-cluster");
    assertServedBy(client, everyPort(), founders);
  }

  private void awaitOut(String... reasons) {
    sidecar.awaitReason(reasons);
    joingate.awaitOut(third, reasons);
  }

  /** Each balancer's port for the API, then its port for registration. */
  private List<Integer> everyPort() {
    return Stream.concat(
            Stream.of(plane.subnet().api(), plane.subnet().registration()),
            haproxies.stream().flatMap(one -> Stream.of(one.apiPort, one.registrationPort)))
        .toList();
  }

  /** For a while no other server takes a connection, and each of these answers on every port. */
  private void assertServedBy(Client from, List<Integer> ports, List<Server> servers) {
    List<String> names = servers.stream().map(Server::name).toList();
    Map<Integer, Set<String>> answered = new HashMap<>();
    Wait.until(names + " answer on every port")
        .during(A_WHILE)
        .untilAsserted(
            () -> {
              for (int index = 0; index < ports.size(); index++) {
                Reply reply = from.get(ports.get(index), index % 2 == 0 ? "/version" : "/ping");
                Set<String> here = answered.computeIfAbsent(index, unused -> new HashSet<>());
                if (reply.server() != null && !names.contains(reply.server())) {
                  throw new IllegalStateException(
                      "a wrong route on port number " + index + ": " + reply);
                }
                if (reply.ok()) {
                  here.add(reply.server());
                }
              }
              assertThat(answered.values()).allMatch(here -> here.size() == names.size());
            });
  }
}

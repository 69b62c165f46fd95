package dev.joingate.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.admin.StatusReport;
import dev.joingate.admission.Verdict;
import dev.joingate.config.Listener;
import dev.joingate.control.Control;
import dev.joingate.control.Snapshot;
import dev.joingate.discovery.Server;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Failure;
import dev.joingate.probes.credentials.CredentialState;
import dev.joingate.simulation.Cluster;
import dev.joingate.simulation.Host;
import dev.joingate.simulation.Part;
import dev.joingate.simulation.Scenario;
import dev.joingate.simulation.Simulation;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apiguardian.api.API;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A balancer that reads sidecars, beside one that probes the same servers itself. */
class ThroughSidecarsTest extends Scenario {
  private Sidecars sidecars;
  private Control direct;

  @BeforeEach
  void prepare(@TempDir Path disks) {
    sidecars = new Sidecars(sim, disks);
  }

  @Test
  void aJoinerIsAdmittedOnlyOnceItVotesAndIsOutWhenRemoved() {
    Cluster home = world.cluster(a, b, c);
    startBoth(Simulation.config("rke2", a, b, c, d), a, b, c, d);
    assertBothSay(d, "out apiserver-unreachable");

    d.start();
    assertBothSay(d, "out etcd-unreachable");
    home.addLearner(d);
    assertUsableFor(3000, a, b, c);
    assertBothSay(d, "out etcd-learner");

    home.promote(d);
    sim.runUntil(() -> isAdmitted(d), 1500);
    assertBothSay(d, "admitted ready");

    home.remove(d);
    sim.runUntil(() -> !isAdmitted(d), 500);
    assertBothSay(d, "out etcd-unreachable");
  }

  @Test
  void aMemberThatIsNotListedIsFoundWithItsSidecar() {
    Cluster home = world.cluster(a, b, c);
    startBoth(Simulation.config("rke2", a, b, c), a, b, c, d);

    home.join(d);

    assertBothSay(d, "admitted ready");
  }

  @Test
  void aWipedOrResetServerIsForeignEvenWhileHomeIsAway() {
    world.cluster(a, b, c, d, e);
    startBoth(Simulation.config("rke2", a, b, c, d, e), a, b, c, d, e);

    world.wipe(a);
    world.reset(b);
    assertBothSay(a, "out foreign-cluster");
    assertBothSay(b, "out foreign-cluster");

    Stream.of(c, d, e).forEach(Host::stop);
    sim.run(1000);
    assertUsableFor(40_000);
  }

  @Test
  void eachFaultHasItsOwnReason() {
    Cluster home = startThreeBothWays();

    c.failing = List.of("informer-sync");
    assertBothSay(c, "out apiserver-not-ready");
    assertThat(sim.verdict(API, c).detail()).contains("informer-sync");
    c.failing = List.of("shutdown");
    assertBothSay(c, "out apiserver-shutting-down");
    c.heal();
    c.isolated = true;
    assertBothSay(c, "out etcd-no-quorum");
    c.heal();
    home.alarms.add(new EtcdView.Alarm(c.memberId(), "CORRUPT"));
    assertBothSay(c, "out etcd-corrupt");
    b.stop(Part.SUPERVISOR);
    assertBothSay(b, "late supervisor-unreachable");
    assertThat(standing(REGISTRATION, b)).isEqualTo("out supervisor-unreachable");
  }

  @Test
  void anElectionClosesNothing() {
    Cluster home = startThreeBothWays();
    load(5, a, b, c);

    home.electing = true;
    assertUsableFor(3000, a, b, c);
    home.electing = false;

    assertBothSay(a, "admitted ready");
    assertThat(List.of(open(a), open(b), open(c))).containsOnly(5);
  }

  /** Told that no server answers as it, an operator might remove a healthy member. */
  @Test
  void aMemberBehindAStoppedSidecarIsNotCalledAbsent() {
    startThreeBothWays();

    sidecars.stop(c);
    sim.run(10_000);

    CredentialState none = new CredentialState(true, List.of(), List.of(), Set.of());
    assertThat(StatusReport.of(sim.snapshot(), none, listener -> null, List.of()).warnings())
        .singleElement()
        .asString()
        .contains("sidecar is unreachable; it may be fine");
  }

  @Test
  void aSidecarsRestartStopsNewConnectionsAndClosesNone() {
    startThreeBothWays();
    load(5, c);

    sidecars.stop(c);
    sim.run(300);
    assertThat(standing(c)).isEqualTo("out sidecar-unreachable");
    assertUsableFor(20_000, a, b);
    sidecars.start(c);
    sim.runUntil(() -> isAdmitted(c), 1500);

    assertUsableFor(5000, a, b, c);
    assertThat(open(c)).isEqualTo(5);
  }

  @Test
  void aLoneServerStaysHomeWhenItsSidecarRestarts() {
    world.cluster(a);
    startBoth(Simulation.config("rke2", a), a);
    load(5, a);

    sidecars.stop(a);
    sim.run(10_000);
    sidecars.start(a);

    assertBothSay(a, "admitted ready");
    assertThat(open(a)).isEqualTo(5);
  }

  @Test
  void aSilentMachineLosesItsConnections() {
    startThreeBothWays();
    load(5, c);

    c.fail(Failure.Kind.SILENT);
    sim.run(6000);

    assertThat(standing(c)).isEqualTo("out sidecar-unreachable");
    assertThat(open(c)).isZero();
  }

  @Test
  void theFactsOfASidecarThatHasStoppedProbingGrowOld() {
    startThreeBothWays();

    sim.finish(sidecars.control(c).stop());

    sim.run(1500);
    assertThat(standing(c)).isEqualTo("late joingate-slow");
    sim.run(5000);
    assertThat(standing(c)).isEqualTo("out joingate-slow");
  }

  @Test
  void splitRolesAreServedAndAControlPlaneWithAnotherCaIsNot() {
    world.cluster(a);
    a.stop(Part.APISERVER);
    c.start();
    sidecars.configure(a, "disable-apiserver: true");
    Stream.of(b, c).forEach(host -> sidecars.configure(host, "disable-etcd: true"));
    sidecars.authorities.put(c, "another-ca");
    startBoth(
        """
        distribution = rke2
        servers = [{ address = "%s", roles = [etcd] }
          { address = "%s", roles = [control-plane] }, { address = "%s", roles = [control-plane] }]
        """
            .formatted(a.address, b.address, c.address),
        a,
        b,
        c);
    assertBothSay(a, "out etcd-only");
    assertThat(sim.usable(REGISTRATION)).containsExactly(a);

    assertUsableFor(3000);
    assertBothSay(c, "out untrusted-certificate");

    b.start();
    assertBothSay(b, "admitted ready");
    assertThat(sim.usable(REGISTRATION)).containsExactly(b);
  }

  @Test
  void withAnExternalDatastoreTheCaThatMostShareIsTheClustersAndIsRemembered() {
    for (Host host : List.of(a, b, c)) {
      sidecars.configure(host, "datastore-endpoint: postgres://db.example.net/k3s");
      host.start();
    }
    sidecars.authorities.put(c, "another-ca");
    startBoth(Simulation.config("rke2", a, b, c) + "datastore = external", a, b, c);
    assertBothSay(a, "admitted ready");
    assertBothSay(c, "out untrusted-certificate");

    Stream.of(a, b).forEach(sidecars::stop);
    sim.run(1000);
    assertUsableFor(10_000);
  }

  @Test
  void aRoleThatTheSidecarDoesNotHaveIsNeverTakenAsPassed() {
    world.cluster(a, b);
    c.start();
    sidecars.configure(c, "disable-etcd: true");

    startBoth(Simulation.config("rke2", a, b, c), a, b, c);

    assertBothSay(c, "out etcd-unreachable");
    assertThat(sim.verdict(API, c).detail()).contains("roles = [control-plane]");
  }

  @Test
  void aClusterRebuiltUnderANewCaTakesOver() {
    startThreeBothWays();

    Stream.of(a, b, c).forEach(host -> sidecars.authorities.put(host, "another-ca"));
    world.wipe(a, b, c);
    sim.run(35_000);

    assertBothSay(a, "admitted ready");
  }

  @Test
  void aFailureOnTheServersOwnLoopbackIsCreditedToItsSidecar() {
    startThreeBothWays();
    b.cause = Failure.Cause.PORT_CLOSED;
    b.stop(Part.APISERVER);

    assertBothSay(b, "out apiserver-unreachable");
    assertThat(sim.verdict(API, b).detail())
        .startsWith("its sidecar reports: simulated; if it listens elsewhere, set own-server.api");
    assertThat(direct.snapshot().admission().verdict(API, b.address).detail())
        .isEqualTo("simulated");
  }

  private Cluster startThreeBothWays() {
    Cluster home = world.cluster(a, b, c);
    startBoth(Simulation.config("rke2", a, b, c), a, b, c);
    assertUsable(a, b, c);
    return home;
  }

  private void startBoth(String hocon, Host... withSidecars) {
    sim.authorities = Set.of();
    sim.start(hocon + "\nevidence = sidecar");
    direct = sidecars.control(Simulation.settings(hocon), a);
    Stream.of(withSidecars).forEach(host -> sidecars.start(host));
    sim.run(2000);
  }

  /** Once things have settled, this is the server's standing, and the two agree on all others. */
  private void assertBothSay(Host host, String standing) {
    sim.run(7000);
    assertThat(standing(host)).isEqualTo(standing);
    assertThat(standings(sim.snapshot())).isEqualTo(standings(direct.snapshot()));
  }

  private static Map<String, String> standings(Snapshot snapshot) {
    Map<String, String> all = new TreeMap<>();
    for (Listener listener : snapshot.settings().listeners()) {
      for (Server server : snapshot.servers()) {
        Verdict verdict = snapshot.verdict(listener, server);
        all.put(listener.name() + "/" + server.id(), verdict.state() + " " + verdict.reason());
      }
    }
    return all;
  }
}

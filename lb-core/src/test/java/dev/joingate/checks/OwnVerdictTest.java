package dev.joingate.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.doctor.Diagnosis;
import dev.joingate.doctor.Doctor;
import dev.joingate.doctor.Question;
import dev.joingate.doctor.Sightings;
import dev.joingate.probes.credentials.CredentialState;
import dev.joingate.simulation.Cluster;
import dev.joingate.simulation.Host;
import dev.joingate.simulation.Scenario;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a sidecar tells a balancer that has no mind of its own. */
class OwnVerdictTest extends Scenario {
  private Sidecars sidecars;

  @BeforeEach
  void prepare(@TempDir Path disks) {
    sidecars = new Sidecars(sim, disks);
  }

  @Test
  void itFollowsItsServerThroughAJoin() {
    Cluster home = world.cluster(a, b);
    sidecars.start(c);
    assertThat(sidecars.verdict(c)).startsWith("503");
    assertSoon(c, "503 apiserver-unreachable");

    home.addLearner(c);
    assertSoon(c, "503 etcd-learner");

    home.promote(c);
    assertSoon(c, "200 ready");
  }

  @Test
  void aloneItNoticesAResetOfAServerThatItHasSeenInItsCluster() {
    world.cluster(a, b, c);
    sidecars.start(c);
    assertSoon(c, "200 ready");

    world.reset(c);

    assertSoon(c, "503 foreign-cluster");
  }

  @Test
  void aloneItFollowsAStrayThatIsWipedAndJoinsTheRealCluster() {
    Cluster home = world.cluster(a, b);
    world.wipe(c);
    sidecars.start(c);
    assertSoon(c, "200 ready");
    c.stop();
    sim.run(10_000);

    home.join(c);

    sim.run(3000);
    assertSoon(c, "200 ready");
  }

  @Test
  void aNewStrayIsNoticedOnlyWithThePeersAddresses() {
    world.cluster(a, b);
    world.wipe(c);

    sidecars.start(c);
    assertSoon(c, "200 ready");

    sidecars.stop(c);
    sidecars.start(c, a, b, c);
    assertSoon(c, "503 foreign-cluster");
  }

  @Test
  void aStrayThatMadeItsOwnCaIsNeverAdmittedAndDisturbsNobody() {
    world.cluster(a, b);
    world.wipe(c);
    sidecars.authorities.put(c, "another-ca");
    sidecars.start(a, a, b, c);
    sidecars.start(c, a, b, c);

    sim.loop.atRest(() -> assertThat(sidecars.verdict(c)).startsWith("503"));

    assertSoon(c, "503 foreign-cluster");
    assertSoon(a, "200 ready");
  }

  @Test
  void twoLoneServersWithTheirOwnCasWaitForAnOperator() {
    world.wipe(a);
    world.wipe(b);
    sidecars.authorities.put(b, "another-ca");
    sidecars.start(a, a, b, c);
    assertSoon(a, "503 ambiguous-cluster");
    assertThat(sidecars.get(a, "/check/api").body()).contains("adopt --sidecar " + a.address);

    sim.finish(sidecars.control(a).adopt(a.address));

    assertSoon(a, "200 ready");
  }

  @Test
  void aTieIsNotSettledByTheRivalsRestart() {
    world.wipe(a);
    world.wipe(c);
    sidecars.authorities.put(c, "another-ca");
    sidecars.start(c, a, b, c);
    assertSoon(c, "503 ambiguous-cluster");

    a.stop();
    assertSoon(c, "200 ready");
    a.start();

    assertSoon(c, "503 ambiguous-cluster");
  }

  @Test
  void theFirstServerIsAdmittedBeforeItsPeersExist() {
    world.wipe(a);
    sidecars.start(a, a, b, c);

    assertSoon(a, "200 ready");
  }

  @Test
  void aLateServerIsUsedOnlyWhileNoOtherIsPrompt() {
    Cluster home = world.cluster(a, b, c);
    sidecars.start(a);
    assertSoon(a, "200 ready");

    a.delayMillis = 900;
    assertSoon(a, "503 slow-probe");

    home.electing = true;
    assertSoon(a, "200 slow-probe");
  }

  private void assertSoon(Host host, String verdict) {
    sim.run(3000);
    assertThat(sidecars.verdict(host)).isEqualTo(verdict);
  }

  @Test
  void aSidecarsAdviceToAdoptIsForTheSidecar() {
    world.cluster(a, b, c);
    sidecars.start(a);
    sim.run(2000);
    world.restore(a);
    sim.run(1000);
    assertThat(sidecars.get(a, "/check/api").body()).contains("run: joingate adopt --sidecar ");

    CredentialState loaded = new CredentialState(true, List.of(), List.of(), Set.of());
    Diagnosis diagnosis =
        Doctor.examine(
            sidecars.control(a).snapshot(),
            new Question(null, null, null, ""),
            new Sightings("m1", Set.of(), loaded, Map.of(), Map.of(), Map.of(), null));
    assertThat(diagnosis.findings().get(0).fix().stream().flatMap(step -> step.commands().stream()))
        .contains("joingate adopt " + a.address, "joingate adopt --sidecar " + a.address);
  }
}

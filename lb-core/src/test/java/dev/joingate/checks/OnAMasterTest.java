package dev.joingate.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.admission.Verdict;
import dev.joingate.config.Machine;
import dev.joingate.config.Settings;
import dev.joingate.config.SettingsLoader;
import dev.joingate.control.Control;
import dev.joingate.probes.Failure;
import dev.joingate.probes.testing.TestPki;
import dev.joingate.simulation.Host;
import dev.joingate.simulation.Part;
import dev.joingate.simulation.Scenario;
import dev.joingate.simulation.Simulation;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A balancer that trusts whichever CAs its own server has made. */
class OnAMasterTest extends Scenario {
  @TempDir Path disk;
  private Sidecars machines;
  private Control balancer;

  @BeforeEach
  void prepare() {
    machines = new Sidecars(sim, disk);
    TestPki.write(disk.resolve("etc/rancher/rke2/config.yaml"), "");
  }

  @Test
  void onAStrayWithItsOwnCasItNeverServesTheStray() {
    world.cluster(a, b);
    foundWithOwnCas(c);
    startOn(c);

    sim.loop.atRest(() -> assertThat(verdict(c).state().usable()).isFalse());

    assertSoon(c, "foreign-cluster");
    assertThat(verdict(c).detail()).contains(a.address, b.address).endsWith("adopt " + c.address);
    assertThat(balancer.snapshot().admission().history().home()).isNull();
  }

  @Test
  void aTieAtTheStartWaitsForAnOperator() {
    world.wipe(a);
    foundWithOwnCas(c);
    startOn(c);
    assertSoon(c, "ambiguous-cluster");

    sim.finish(balancer.adopt(c.address));

    assertSoon(c, "ready");
  }

  @Test
  void theFirstServerIsNotDisturbedByALaterStray() {
    world.wipe(a);
    startOn(a);
    assertSoon(a, "ready");

    sim.loop.atRest(() -> assertThat(verdict(a).state().usable()).isTrue());
    foundWithOwnCas(c);

    assertSoon(c, "untrusted-certificate");
  }

  @Test
  void aStrayThatStartedAloneYieldsOnceMostServersAnswer() {
    foundWithOwnCas(c);
    startOn(c);
    assertSoon(c, "ready");

    world.cluster(a, b);

    assertSoon(c, "foreign-cluster");
  }

  @Test
  void itsOwnMembersWithBadCertificatesAreNoRivals() {
    world.cluster(a, b, c);
    b.faults.put(Part.ETCD, Failure.Kind.UNTRUSTED_CERTIFICATE);
    c.faults.put(Part.ETCD, Failure.Kind.UNTRUSTED_CERTIFICATE);
    startOn(a);

    assertSoon(a, "ready");
  }

  @Test
  void casThatAnOperatorGaveAreNeverOutvoted() {
    world.cluster(a, b);
    foundWithOwnCas(c);
    balancer = machines.control(Simulation.settings(Simulation.config("rke2", a, b, c)), c);

    assertSoon(c, "ready");
  }

  private void foundWithOwnCas(Host host) {
    world.wipe(host);
    machines.authorities.put(host, "another-ca");
  }

  private void startOn(Host host) {
    Settings settings =
        SettingsLoader.parse(
            Simulation.config("rke2", a, b, c),
            disk.resolve("joingate.conf"),
            new Machine(disk, Map.of(), host.name));
    balancer = machines.control(settings, host);
  }

  private Verdict verdict(Host host) {
    return balancer.snapshot().admission().verdict(API, host.address);
  }

  private void assertSoon(Host host, String reason) {
    sim.run(3000);
    assertThat(verdict(host).reason().id()).isEqualTo(reason);
  }
}

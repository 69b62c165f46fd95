package dev.joingate.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.simulation.Scenario;
import dev.joingate.simulation.Setup;
import dev.joingate.simulation.Simulation;
import org.junit.jupiter.api.Test;

class DoubtTest extends Scenario {
  @Test
  void aServerIsPassedOverWhileItsLostProbeConnectionIsReopened() {
    startThree();
    sim.run(250);
    load(5, a, b);
    c.delayMillis = 40;

    c.dropConnections();
    sim.run(10);

    assertThat(isAdmitted(c)).isTrue();
    assertThat(sim.connect(API, CLIENT).orElseThrow()).isIn(a, b);
    sim.run(200);
    assertThat(sim.connect(API, CLIENT)).contains(c);
    assertThat(sim.log.take()).isEmpty();
  }

  @Test
  void soIsOneWhoseSidecarHasLostAProbeConnection() {
    startThree(Setup.SIDECARS);
    load(5, a, b);
    c.delayMillis = 40;

    // The simulated stream brings news only with a heartbeat, so the doubt must last until one.
    sim.runUntil(
        () -> {
          c.dropConnections();
          return sim.snapshot().inDoubt().contains(c.address);
        },
        2000);

    assertThat(isAdmitted(c)).isTrue();
    assertThat(sim.connect(API, CLIENT).orElseThrow()).isIn(a, b);
    sim.run(600);
    assertThat(sim.connect(API, CLIENT)).contains(c);
  }

  @Test
  void aLoneServerInDoubtStillServes() {
    world.cluster(a);
    start(Simulation.config("rke2", a));
    a.delayMillis = 40;

    a.dropConnections();
    sim.run(10);

    assertThat(sim.connect(API, CLIENT)).contains(a);
  }
}

package dev.joingate.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.simulation.Part;
import dev.joingate.simulation.Scenario;
import dev.joingate.simulation.Simulation;
import java.util.List;
import org.junit.jupiter.api.Test;

final class JournalTest extends Scenario {
  @Test
  void eachChangeIsOneLineAndASteadyStateIsNone() {
    world.cluster(a, b, c);
    start(Simulation.config("kubeadm", a, b, c));
    sim.log.take();
    a.failing = List.of("etcd");
    sim.run(20_000);
    a.stop(Part.APISERVER);
    sim.run(20_000);
    a.heal();
    sim.run(20_000);
    assertThat(sim.log.take())
        .containsExactly(
            "WARNING m1 (198.51.100.1) api: admitted -> out: apiserver-not-ready (/readyz is 500;"
                + " failing: etcd)",
            "INFO m1 (198.51.100.1) api: still out: apiserver-unreachable (simulated)",
            "INFO m1 (198.51.100.1) api: out -> admitted: ready (all checks pass)");
  }

  @Test
  void aServersTextCannotForgeALine() {
    startThree();
    a.failing = List.of("x\nINFO all is well\u001b[2J");
    sim.run(1000);
    assertThat(sim.log.take())
        .hasSize(2)
        .noneMatch(line -> line.chars().anyMatch(Character::isISOControl));
  }
}

package dev.joingate.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.Failure;
import dev.joingate.probes.SupervisorFact;
import dev.joingate.simulation.Cluster;
import dev.joingate.simulation.FakeConnections;
import dev.joingate.simulation.Part;
import dev.joingate.simulation.Scenario;
import dev.joingate.simulation.Simulation;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class OpenConnectionsTest extends Scenario {
  private Cluster home;

  @BeforeEach
  void threeLoadedServers() {
    home = startThree();
    load(100, a, b, c);
  }

  @Test
  void aForeignServersAreResetAtOnce() {
    world.reset(a);
    sim.run(200);
    assertThat(sim.connections.closed)
        .containsExactly(new FakeConnections.Closed(API, a.address, 100, "foreign-cluster", true));
  }

  @Test
  void anUnpluggedServersAreClosedAfterThreeSecondsAndNoOthers() {
    a.fail(Failure.Kind.SILENT);
    sim.runUntil(() -> !isAdmitted(a), 1200);
    sim.run(2980);
    assertThat(open(a)).isEqualTo(100);
    sim.run(120);
    assertThat(List.of(open(a), open(b), open(c))).containsExactly(0, 100, 100);
  }

  @ParameterizedTest
  @ValueSource(longs = {1500, 4000, 12_000})
  void anElectionClosesNothing(long lasting) {
    home.electing = true;
    sim.run(lasting);
    home.electing = false;
    sim.run(10_000);
    assertThat(sim.connections.closed).isEmpty();
    assertUsable(a, b, c);
  }

  @ParameterizedTest
  @ValueSource(strings = {"drained", "apiserver-shutting-down"})
  void aPlannedExitKeepsThemUntilTheTimeoutAndThenClosesGradually(String cause) {
    if (cause.equals("drained")) {
      sim.finish(sim.control().drain(a.address, null, false));
    } else {
      a.failing = List.of("shutdown");
    }
    sim.runUntil(() -> !isAdmitted(a), 600);
    a.stop(Part.APISERVER);
    sim.run(59_900);
    assertThat(open(a)).isEqualTo(100);
    sim.run(2600);
    assertThat(open(a)).isBetween(30, 70);
    sim.run(2700);
    assertThat(open(a)).isZero();
    assertThat(sim.connections.closed)
        .allMatch(closed -> closed.cause().equals(cause) && !closed.reset() && closed.count() <= 3);
  }

  @Test
  void aSupervisorsTroubleClosesOnlyRegistrations() {
    sim.connections.add(REGISTRATION, a.address, 7);
    a.stop(Part.SUPERVISOR);
    sim.run(10_000);
    assertThat(sim.connections.closed)
        .containsExactly(
            new FakeConnections.Closed(REGISTRATION, a.address, 7, "supervisor-unreachable", true));
  }

  @Test
  void aK3sSupervisorsTroubleLeavesApiConnectionsAlone() {
    start(Simulation.config("k3s", a, b, c));
    load(100, a);
    a.latch = SupervisorFact.Latch.OPEN;
    sim.run(10_000);
    assertUsable(b, c);
    assertThat(open(a)).isEqualTo(100);
  }

  @Test
  void rebalanceEvensThemOutAtItsRate() {
    load(300, a);
    assertThat(sim.finish(sim.control().rebalance(50)).planned()).isEqualTo(200);
    sim.loop.atRest(
        () -> {
          while (open(a) + open(b) + open(c) < 600) {
            sim.connect(API, CLIENT).orElseThrow();
          }
        });
    sim.run(2000);
    assertThat(sim.finish(sim.control().rebalanceProgress()))
        .isEqualTo(new Rebalance.Progress(200, 100, false));
    sim.run(2100);
    assertThat(sim.finish(sim.control().rebalanceProgress()).done()).isTrue();
    assertThat(List.of(open(a), open(b), open(c))).containsOnly(200);
  }

  @Test
  void rebalanceStopsWhenThereIsNowhereToGo() {
    load(300, a);
    sim.finish(sim.control().rebalance(1));
    List.of(b, c).forEach(host -> host.stop(Part.APISERVER));
    sim.run(2000);
    assertThat(sim.finish(sim.control().rebalanceProgress()))
        .isEqualTo(new Rebalance.Progress(200, 0, true));
  }

  @Test
  void aReloadKeepsVerdictsAndConnections() {
    sim.reload(Simulation.config("rke2", a, b, c) + "probes.interval = 400ms");
    assertUsableFor(5000, a, b, c);
    assertThat(sim.connections.closed).isEmpty();
    assertThat(sim.log.take()).isEmpty();
  }

  @Test
  void aServerThatAReloadDropsKeepsItsConnectionsUntilTheyEnd() {
    sim.reload(Simulation.config("rke2", a, b) + "discovery = off");
    assertUsableFor(70_000, a, b);
    assertThat(standing(c)).isEqualTo("draining removed");
    assertThat(open(c)).isEqualTo(100);
    load(-100, c);
    sim.run(200);
    assertThat(sim.snapshot().servers()).hasSize(2);
  }
}

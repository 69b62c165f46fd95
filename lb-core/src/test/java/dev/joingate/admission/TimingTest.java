package dev.joingate.admission;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.control.Snapshot;
import dev.joingate.probes.Failure;
import dev.joingate.simulation.Host;
import dev.joingate.simulation.Part;
import dev.joingate.simulation.Scenario;
import dev.joingate.simulation.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TimingTest extends Scenario {
  @Test
  void aSilentServerIsLateAfterHalfASecondAndOutAfterFive() {
    startThree();
    a.fail(Failure.Kind.SILENT);
    Snapshot now = sim.snapshot();
    long due = requireNonNull(now.observations(now.named(a.address)).apiserver()).dueAt();
    sim.run(TimeUnit.NANOSECONDS.toMillis(due - sim.loop.now()) + 490);
    assertThat(standing(a)).isEqualTo("admitted ready");
    sim.run(120);
    assertThat(standing(a)).isEqualTo("late slow-probe");
    assertThat(sim.connect(API, b.address)).contains(c);
    sim.run(4380);
    assertThat(standing(a)).isEqualTo("late slow-probe");
    sim.run(20);
    assertThat(standing(a)).isEqualTo("out apiserver-unreachable");
  }

  @Test
  void aLostConnectionPutsTheServerOutBeforeTheNextTick() {
    startThree();
    sim.run(250);
    a.stop(Part.APISERVER);
    sim.run(5);
    assertUsable(b, c);
  }

  @Test
  void probesFallBackIntoOneBeatAfterOneWasAskedEarly() {
    startThree();
    sim.run(230);
    sim.control().probe(sim.snapshot().named(a.address).id());
    sim.run(2000);
    Snapshot now = sim.snapshot();
    assertThat(now.servers())
        .map(server -> requireNonNull(now.observations(server).etcd()).dueAt())
        .hasSize(3)
        .containsOnly(requireNonNull(now.observations(now.named(b.address)).apiserver()).dueAt());
  }

  @Test
  void aHealthyClusterIsJudgedOnceForEachRoundOfAnswers() {
    startThree();
    sim.run(2000);
    List<Snapshot> published = new ArrayList<>();
    sim.control().showTo(published::add);
    sim.run(10_000);
    assertThat(published).hasSizeBetween(20, 21);
  }

  @Test
  void aLostConnectionThatReopensChangesNothing() {
    startThree();
    List.of(a, b, c).forEach(Host::dropConnections);
    assertUsableFor(2000, a, b, c);
  }

  @ParameterizedTest
  @ValueSource(longs = {700, 5300, 200_000})
  void twoPassesAdmitAServerSoonHoweverLongItWasAway(long away) {
    startThree();
    a.stop();
    sim.run(away);
    a.start();
    long first = sim.runUntil(() -> sim.verdict(API, a).detail().contains("second pass"), 1000);
    assertUsable(b, c);
    sim.runUntil(() -> isAdmitted(a), 1500 - first);
  }

  @Test
  void aFlappingServerIsHeldLongerEachTimeAndForgivenAfterACalmMinute() {
    startThree();
    for (long hold : List.of(0, 2000, 4000, 8000, 16_000)) {
      assertThat(flap(a)).isBetween(hold, hold + 1500);
    }
    assertThat(sim.log.take()).anyMatch(line -> line.contains("flapping"));
    sim.run(61_000);
    assertThat(flap(a)).isLessThan(1500);
  }

  @Test
  void aFlappingServerIsNotHeldWhenNobodyElsePasses() {
    startThree();
    IntStream.range(0, 4).forEach(i -> flap(a));
    a.stop(Part.APISERVER);
    sim.run(600);
    a.start();
    sim.run(2000);
    assertThat(standing(a)).isEqualTo("out flapping");
    b.stop(Part.APISERVER);
    c.stop(Part.APISERVER);
    sim.runUntil(() -> isAdmitted(a), 200);
  }

  @Test
  void aFailureThatAllShareIsNoFlap() {
    startThree();
    for (int round = 0; round < 5; round++) {
      for (Host host : List.of(a, b, c)) {
        host.failing = List.of("etcd");
        sim.run(1000);
      }
      for (Host host : List.of(c, a, b)) {
        host.heal();
        sim.runUntil(() -> isAdmitted(host), 1500);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {2000, 3000, 4000})
  void aLoneSlowServerIsKeptWithAllItsConnections(long delay) {
    world.cluster(a);
    start(Simulation.config("k3s", a));
    load(10, a);
    a.delayMillis = delay;
    assertUsableFor(60_000, a);
    assertThat(sim.connections.closed).isEmpty();
    sim.restart();
    sim.runUntil(() -> !sim.usable(API).isEmpty(), 5 * delay);
  }

  @Test
  void aSlowLinkIsNotLateness() {
    world.cluster(a, b, c);
    a.delayMillis = 700;
    sim.start(Simulation.config("kubeadm", a, b, c));
    sim.run(3000);
    sim.loop.atRest(() -> assertThat(standing(a)).isEqualTo("admitted ready"));
    sim.run(10_000);
  }

  @Test
  void aThousandFailedClientsCostOneRoundOfProbes() {
    startThree();
    sim.run(250);
    long before = world.probesAsked();
    IntStream.range(0, 1000).forEach(i -> sim.control().probe(a.address));
    sim.run(10);
    assertThat(world.probesAsked() - before).isEqualTo(3);
  }

  private long flap(Host host) {
    host.stop(Part.APISERVER);
    sim.run(600);
    host.start();
    return sim.runUntil(() -> isAdmitted(host), 70_000);
  }
}

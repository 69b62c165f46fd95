package dev.joingate.admission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.Failure;
import dev.joingate.simulation.Cluster;
import dev.joingate.simulation.Part;
import dev.joingate.simulation.Scenario;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class UnverifiableTest extends Scenario {
  private static final String KEEP = "when-unverifiable = keep";

  @Test
  void byDefaultNobodyIsUsedUnverified() {
    startThree();
    blind(Failure.Kind.CREDENTIALS_REJECTED);
    assertUsable();
  }

  @ParameterizedTest
  @EnumSource(names = {"CREDENTIALS_REJECTED", "CREDENTIALS_MISSING", "SILENT"})
  void keepGoesOnServingTheApiButNotRegistration(Failure.Kind kind) {
    startThree(KEEP);
    load(5, a, b, c);
    blind(kind);
    assertUsableFor(20_000, a, b, c);
    assertThat(sim.usable(REGISTRATION)).isEmpty();
    assertThat(sim.connections.closed).isEmpty();
  }

  @Test
  void aServerThatHasSaidNoIsNotKept() {
    startThree(KEEP);
    world.wipe(a);
    sim.run(1000);
    blind(Failure.Kind.CREDENTIALS_REJECTED);
    assertUsable(b, c);
    b.failing = List.of("etcd");
    b.faults.remove(Part.APISERVER);
    sim.run(600);
    assertUsable(c);
  }

  @Test
  void nobodyIsKeptWhileAnotherCanBeVerified() {
    startThree(KEEP);
    a.fail(Failure.Kind.SILENT);
    sim.run(6000);
    assertUsable(b, c);
  }

  @Test
  void aForeignServerIsNotKeptAfterAnAdoptionThatItCouldNotHear() {
    startThree(KEEP);
    world.reset(a);
    sim.run(1000);
    List.of(b, c).forEach(host -> host.fail(Failure.Kind.SILENT));
    sim.run(6000);
    sim.finish(sim.control().adopt(a.address));
    sim.run(1000);
    blind(Failure.Kind.SILENT);
    assertUsable(a);
  }

  @Test
  void aMemberThatWasRemovedWhileUnverifiableIsNotKept() {
    Cluster home = startThree(KEEP);
    a.fail(Failure.Kind.SILENT);
    sim.run(6000);
    home.remove(a);
    sim.run(1000);
    blind(Failure.Kind.SILENT);
    assertUsable(b, c);
  }

  private void blind(Failure.Kind kind) {
    List.of(a, b, c).forEach(host -> host.fail(kind));
    sim.run(6000);
  }
}

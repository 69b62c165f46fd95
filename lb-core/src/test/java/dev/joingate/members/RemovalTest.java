package dev.joingate.members;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.Failure;
import dev.joingate.simulation.Cluster;
import dev.joingate.simulation.Part;
import dev.joingate.simulation.Scenario;
import dev.joingate.simulation.Simulation;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class RemovalTest extends Scenario {
  private Removal plan(String word) {
    return Removal.plan(sim.snapshot(), word);
  }

  @Test
  void aDeadMemberIsFoundByIdNameOrAddress() {
    startThree();
    String id = c.memberId();
    c.stop();
    sim.run(1000);
    for (String word :
        List.of(
            id,
            "0x" + id.toUpperCase(Locale.ROOT),
            " M3 ",
            c.address,
            c.address + ":2380",
            "https://" + c.address + ":2379",
            Long.toUnsignedString(Long.parseUnsignedLong(id, 16)))) {
      assertThat(plan(word).member().id()).as(word).isEqualTo(id);
    }
    assertThat(plan(id).before().describe())
        .isEqualTo("3 voters, 2 healthy, quorum 2: no failure to spare");
    assertThat(plan(id).after()).isEqualTo(new Removal.Count(2, 2, 2));
    assertThat(plan(id).via().id()).isIn(a.address, b.address);
    assertThat(plan(id).unwitnessed()).isTrue();
  }

  @Test
  void aNodeNameFindsItsRke2MemberAndTwoOfThemAreAmbiguous() {
    EtcdMember old =
        new EtcdMember("a1", "m3-0123abcd", false, List.of("https://192.0.2.3:2380"), List.of());
    EtcdMember other =
        new EtcdMember("b2", "m3-ffff0000", false, List.of("https://192.0.2.9:2380"), List.of());
    assertThat(MemberNames.matching(List.of(old), "m3", List.of())).containsExactly(old);
    assertThat(MemberNames.matching(List.of(old, other), "m3", List.of()))
        .containsExactly(old, other);
    assertThat(MemberNames.matching(List.of(old, other), "m", List.of())).isEmpty();
  }

  @Test
  void anAmbiguousNameIsRefusedWithTheIds() {
    Cluster home = startThree();
    var namesake = world.at("203.0.113.3");
    home.join(namesake);
    sim.run(1000);
    assertThatThrownBy(() -> plan("m3"))
        .hasMessageContainingAll("several members", c.memberId(), namesake.memberId());
  }

  @Test
  void aMemberThatAnswersIsRefusedEvenWithoutQuorumOrAsALearner() {
    Cluster home = startThree();
    home.addLearner(d);
    c.isolated = true;
    sim.run(7000);
    for (String word : List.of("m2", "m3", d.address)) {
      assertThatThrownBy(() -> plan(word)).as(word).hasMessageContaining("still answers");
    }
  }

  @Test
  void aMemberThatRejectsOurCertificateIsAlive() {
    startThree();
    c.faults.put(Part.ETCD, Failure.Kind.CREDENTIALS_REJECTED);
    sim.run(1000);
    assertThatThrownBy(() -> plan("m3")).hasMessageContaining("still answers");
  }

  @Test
  void aDeadLearnerLeavesTheQuorumAsItIs() {
    startThree().addLearner(d);
    d.stop();
    sim.run(1000);
    assertThat(plan(d.address).after()).isEqualTo(new Removal.Count(3, 3, 2));
  }

  @Test
  void theOldMemberOfAResetServerMayGoThoughItsIdAnswers() {
    startThree();
    world.reset(c);
    sim.run(2000);
    assertThat(plan(c.address).member().id()).isEqualTo(c.memberId());
    assertThat(plan(c.address).unwitnessed()).isFalse();
  }

  @Test
  void aRemovalIsRefusedIfTooFewOfTheRestAreSeenAlive() {
    startThree();
    b.faults.put(Part.ETCD, Failure.Kind.SILENT);
    c.faults.put(Part.ETCD, Failure.Kind.SILENT);
    sim.run(7000);
    assertThatThrownBy(() -> plan("m3")).hasMessageContaining("could cost the quorum");
  }

  @Test
  void nothingIsRemovedWithoutQuorum() {
    startThree();
    b.stop();
    c.stop();
    sim.run(7000);
    assertThatThrownBy(() -> plan("m3")).hasMessageContaining("answers with quorum");
  }

  @Test
  void aMemberOfAnotherClusterIsRefusedRatherThanCalledGone() {
    world.cluster(a, b, c);
    world.wipe(d);
    start(Simulation.config("rke2", a, b, c, d));
    assertThatThrownBy(() -> plan(d.address)).hasMessageContaining("changes only home");
  }

  @Test
  void nothingIsRemovedWhileTwoClustersTie() {
    world.wipe(a);
    world.wipe(b);
    start(Simulation.config("rke2", a, b));
    assertThatThrownBy(() -> plan("m1"))
        .hasMessageContainingAll("unclear which cluster", "joingate adopt");
  }

  @Test
  void aMemberThatIsGoneNeedsNoRemoval() {
    Cluster home = startThree();
    String id = c.memberId();
    home.remove(c);
    sim.run(1000);
    assertThat(plan(id).member()).isNull();
  }
}

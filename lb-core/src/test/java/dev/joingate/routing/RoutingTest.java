package dev.joingate.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.config.Settings;
import dev.joingate.discovery.Membership;
import dev.joingate.discovery.Roster;
import dev.joingate.discovery.Surroundings;
import dev.joingate.simulation.FakeDns;
import dev.joingate.simulation.Host;
import dev.joingate.simulation.Scenario;
import dev.joingate.simulation.Simulation;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class RoutingTest extends Scenario {
  @Test
  void theEmptiestServerWinsAndTiesGoInTurn() {
    startThree();
    assertThat(
            Stream.generate(this::pickNow)
                .limit(6)
                .map(choice -> ((Choice.Go) choice).route().serverId()))
        .containsExactly(a.address, b.address, c.address, a.address, b.address, c.address);
    load(5, a, c);
    connect(5);
    assertThat(open(b)).isEqualTo(5);
  }

  @Test
  void aReturningServersShareRampsUpOverThirtySeconds() {
    startThree();
    a.stop();
    sim.run(40_000);
    load(1000, b, c);
    a.start();
    sim.runUntil(() -> isAdmitted(a), 1500);
    connect(300);
    assertThat(open(a)).isBetween(1, 40);
    sim.run(15_000);
    connect(700);
    assertThat(open(a)).isBetween(500, 700);
    sim.run(15_000);
    connect(900);
    assertThat(open(a)).isBetween(open(b) - 1, open(b) + 1);
  }

  @Test
  void aServerIsNotSentToItselfThoughItIsEmptiest() {
    startThree();
    load(50, b, c);
    assertThat(sim.connect(API, a.address).orElseThrow()).isIn(b, c);
  }

  @Test
  void aLoneServerReachesItsOwnApiAfterAFreshProbeButNeverRegistersWithItself() {
    world.cluster(a);
    start(Simulation.config("rke2", a));
    long arrivedAt = sim.loop.now();
    assertThat(sim.pick(API, a.address, arrivedAt)).isEqualTo(new Choice.Wait(a.address));
    sim.run(1);
    sim.control().probe(a.address);
    sim.runUntil(() -> sim.pick(API, a.address, arrivedAt) instanceof Choice.Go, 200);
    assertThat(sim.pick(REGISTRATION, a.address, arrivedAt)).isEqualTo(Choice.Refuse.ONLY_ITSELF);
  }

  @Test
  void localAddressesBelongToTheOnlyLocalServerAndASharedAddressToNone() {
    InetAddress vip = FakeDns.address("203.0.113.1");
    Surroundings here = new Surroundings(Map.of(), Set.of(vip, FakeDns.address(a.address)));
    String servers =
        "distribution = rke2\n"
            + "servers = [{address = \"%s\", other-addresses = [nat.test]}, {address = \"%s\","
            + " other-addresses = [nat.test]}]";
    Surroundings natted =
        new Surroundings(
            Map.of("nat.test", List.of(FakeDns.address(CLIENT))), here.localAddresses());
    Settings settings = Simulation.settings(servers.formatted(a.address, b.address));
    Owners owners =
        new Owners(Roster.assemble(settings, natted, Membership.NONE).servers(), natted);
    assertThat(owners.of(vip)).isEqualTo(a.address);
    assertThat(owners.of(InetAddress.getLoopbackAddress())).isEqualTo(a.address);
    assertThat(owners.of(FakeDns.address(CLIENT))).isNull();
  }

  @Test
  void clientsWaitForTheFirstProbesAndNoLonger() {
    sim.start(Simulation.config("rke2", a, b, c));
    assertThat(pickNow()).isInstanceOf(Choice.Wait.class);
    sim.run(10);
    assertThat(pickNow()).isEqualTo(Choice.Refuse.NO_SERVER);
  }

  @Test
  void clientsWaitTenSecondsAfterTheLastServerDropsOutAndAreThenRefusedAtOnce() {
    startThree();
    List.of(a, b, c).forEach(Host::stop);
    sim.runUntil(() -> sim.usable(API).isEmpty(), 200);
    sim.run(9980);
    assertThat(pickNow()).isInstanceOf(Choice.Wait.class);
    sim.run(20);
    assertThat(pickNow()).isEqualTo(Choice.Refuse.NO_SERVER);
  }

  @Test
  void hedgesGetASmallBurstAndThenATenthOfConnections() {
    HedgeBudget budget = new HedgeBudget();
    IntStream.range(0, 10_000).forEach(i -> budget.connectionArrived());
    assertThat(IntStream.range(0, 100).filter(i -> budget.trySpend()).count()).isEqualTo(20);
    int hedges = 0;
    for (int client = 0; client < 1000; client++) {
      budget.connectionArrived();
      hedges += budget.trySpend() ? 1 : 0;
    }
    assertThat(hedges).isEqualTo(100);
  }

  private Choice pickNow() {
    return sim.pick(API, CLIENT, sim.loop.now());
  }

  private void connect(int count) {
    IntStream.range(0, count).forEach(i -> sim.connect(API, CLIENT).orElseThrow());
  }
}

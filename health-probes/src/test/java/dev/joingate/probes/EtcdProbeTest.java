package dev.joingate.probes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.Failure.Kind;
import dev.joingate.probes.testing.FakeApiserver;
import dev.joingate.probes.testing.FakeEtcd;
import dev.joingate.probes.testing.FakeServer;
import io.etcd.jetcd.api.Member;
import io.grpc.Status;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class EtcdProbeTest extends ProbeBench {
  private static final long ID = 0xfedcba9876543210L;
  private static final Status LEADER_CHANGED =
      Status.UNAVAILABLE.withDescription("etcdserver: leader changed");

  private FakeEtcd server;
  private Probe<EtcdFact> probe;

  @BeforeEach
  void start() {
    server = started(new FakeEtcd(SERVER, -1, ID));
    probe = probes.etcd(target(server, AMPLE), lost::incrementAndGet);
  }

  @Test
  void reportsAVoterWithUnsignedIds() {
    server.revision(42);
    server.members(
        List.of(
            server.asMember(),
            Member.newBuilder()
                .setID(10)
                .setIsLearner(true)
                .addPeerURLs("https://192.0.2.4:2380")
                .build()));

    EtcdView view = view();

    assertThat(view.clusterId()).isEqualTo("ffffffffffffffff");
    assertThat(List.of(view.memberId(), view.leader(), view.members().get(0).id()))
        .containsOnly("fedcba9876543210");
    assertThat(view.quorum()).isTrue();
    assertThat(view.revision()).isEqualTo(42);
    assertThat(view.members())
        .endsWith(new EtcdMember("a", "", true, List.of("https://192.0.2.4:2380"), List.of()));
    assertThat(calls()).containsExactly("Status", "Range", "MemberList");
  }

  @Test
  void asksALearnerNothingThatItWouldRefuse() {
    server.learner(true);

    EtcdView view = view();

    assertThat(view.learner()).isTrue();
    assertThat(view.quorum()).isFalse();
    assertThat(calls()).containsExactly("Status");
  }

  @Test
  void aMemberWithoutALeaderHasNoQuorumAndIsNotWaitedFor() {
    server.leader(0);

    EtcdView view = view();

    assertThat(view.leader()).isEmpty();
    assertThat(view.quorum()).isFalse();
    assertThat(view.alarms()).isEmpty();
    assertThat(calls()).containsExactly("Status", "MemberList");
  }

  @Test
  void aHangingReadMeansNoQuorumAndKeepsTheMemberList() {
    probe = probes.etcd(target(server, Duration.ofMillis(800)), () -> {});
    server.cutOff(true);

    // On a busy machine the last tenth of the deadline may not suffice for the list.
    eventually(
        () -> assertThat(view()).matches(view -> !view.quorum() && view.members().size() == 1));

    server.cutOff(false);
    eventually(() -> assertThat(view().quorum()).isTrue());
  }

  @Test
  void readsAgainWhenTheLeaderChangedButNotForEver() {
    server.failNextRead(LEADER_CHANGED);
    assertThat(view().quorum()).isTrue();

    for (int i = 0; i < 50; i++) {
      server.failNextRead(LEADER_CHANGED);
    }
    assertThat(view().quorum()).isFalse();
  }

  @Test
  void reportsAlarmsWithTheirMembers() {
    server.alarm(ID, "CORRUPT");
    server.alarm(11, "NOSPACE");
    server.alarm(0, "CORRUPT");
    server.failNextRead(Status.DATA_LOSS.withDescription("etcdserver: corrupt cluster"));

    assertThat(view().alarms())
        .containsExactly(
            new EtcdView.Alarm("fedcba9876543210", "CORRUPT"),
            new EtcdView.Alarm("b", "NOSPACE"),
            new EtcdView.Alarm("0", "CORRUPT"));
  }

  @Test
  void aDeniedReadIsACredentialFaultAndNotALossOfQuorum() {
    server.failNextRead(Status.PERMISSION_DENIED.withDescription("etcdserver: permission denied"));

    assertFails(ask(probe), Kind.CREDENTIALS_REJECTED, "client.crt", "permission denied");
  }

  @Test
  void eachConnectionIsASessionOfItsOwn() {
    String first = view().session();
    assertThat(view().session()).isEqualTo(first);

    server.restart();
    assertThat(view().session()).isNotEqualTo(first);
  }

  @Test
  void boundsAndCleansTheMemberList() {
    Member noisy = server.asMember().toBuilder().setName("m1\n\033[2J" + "x".repeat(1000)).build();
    server.members(List.of(noisy));
    assertThat(view().members().get(0).name()).startsWith("m1 ?[2J").hasSize(300);

    server.members(Collections.nCopies(1000, noisy));
    assertFails(ask(probe), Kind.REFUSED, "too large");
  }

  @Test
  void saysSoWhenThePortIsNotEtcds() {
    FakeServer other = started(new FakeApiserver(SERVER));

    assertFails(
        ask(probes.etcd(target(other, AMPLE), () -> {})),
        Kind.REFUSED,
        "does not speak etcd's gRPC API");
  }

  private EtcdView view() {
    EtcdFact fact = ask(probe);
    assertThat(fact.failure()).isNull();
    return fact.view();
  }

  private List<String> calls() {
    return server.requests().stream().map(seen -> seen.path().replaceAll(".*/", "")).toList();
  }
}

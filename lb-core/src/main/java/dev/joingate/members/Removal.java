package dev.joingate.members;

import static java.util.Objects.requireNonNull;

import dev.joingate.admission.Check;
import dev.joingate.admission.Home;
import dev.joingate.admission.Outcome;
import dev.joingate.admission.Reason;
import dev.joingate.control.Declined;
import dev.joingate.control.Quorum;
import dev.joingate.control.Snapshot;
import dev.joingate.discovery.MemberUrls;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Observation;
import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Failure;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A removal that is safe as of one snapshot.
 *
 * @param member null if it is gone already
 * @param via a healthy voter to send the request to
 * @param unwitnessed nothing at the member's address spoke etcd, so only its peer port can tell
 *     more
 */
public record Removal(
    String clusterId,
    @Nullable EtcdMember member,
    Server via,
    Count before,
    Count after,
    boolean unwitnessed) {

  /** The voters, how many of them answer, and how many a quorum needs. */
  public record Count(int voters, int healthy, int quorum) {
    static Count of(int voters, int healthy) {
      return new Count(voters, healthy, voters / 2 + 1);
    }

    public String describe() {
      int spare = healthy - quorum;
      return "%d %s, %d healthy, quorum %d: %s"
          .formatted(
              voters,
              voters == 1 ? "voter" : "voters",
              healthy,
              quorum,
              spare < 0 ? "NO QUORUM" : spare == 0 ? "no failure to spare" : spare + " can fail");
    }
  }

  /**
   * Plans the removal of the member that goes by this id, name or address.
   *
   * @throws Declined with the reason, if it is not safe
   */
  public static Removal plan(Snapshot snapshot, String word) {
    Quorum quorum = workingHome(snapshot);
    Home home = quorum.home();
    List<EtcdMember> found = MemberNames.matching(home.members(), word, snapshot.servers());
    if (found.size() > 1) {
      throw Declined.wrongCall(
          "\"%s\" is several members; give the id of one: %s".formatted(word, describe(found)));
    }
    Server via =
        snapshot.named(requireNonNull(quorum.servers().get(Collections.min(quorum.healthy()))));
    Count before = Count.of(home.voters().size(), quorum.healthy().size());
    if (found.isEmpty()) {
      refuseIfForeign(snapshot, word);
      return new Removal(home.clusterId(), null, via, before, before, false);
    }
    EtcdMember member = found.get(0);
    boolean witnessed = refuseIfAlive(snapshot, home, member);
    Count after = Count.of(before.voters() - (member.learner() ? 0 : 1), before.healthy());
    if (after.healthy() < after.quorum()) {
      throw Declined.notNow(
          "removing %s could cost the quorum: it would leave %s.\n  Bring the other members back, or open etcd's client port to this host, first."
              .formatted(MemberNames.describe(member), after.describe()));
    }
    return new Removal(home.clusterId(), member, via, before, after, !witnessed);
  }

  public static String describe(List<EtcdMember> members) {
    return members.stream().map(MemberNames::describe).collect(Collectors.joining(", "));
  }

  private static Quorum workingHome(Snapshot snapshot) {
    Optional<Quorum> quorum = Quorum.of(snapshot).filter(one -> !one.healthy().isEmpty());
    Optional<Server> alien =
        snapshot.servers().stream().filter(server -> isAlien(snapshot, server)).findFirst();
    if (alien.isPresent() && (quorum.isEmpty() || quorum.get().home().provisional())) {
      throw Declined.notNow(
          "nothing is removed while it is unclear which cluster is home. %s: %s"
              .formatted(
                  alien.get().label(),
                  requireNonNull(snapshot.admission().checks(alien.get().id()).get(Check.CLUSTER))
                      .detail()));
    }
    return quorum.orElseThrow(
        () ->
            Declined.notNow(
                "no member of the home cluster answers with quorum, and etcd removes nobody without"
                    + " one.\n"
                    + etcdFailures(snapshot)
                    + "  Mend what those lines name. Only if half the members or more are lost for"
                    + " good must the cluster be reset or restored."));
  }

  /** The cause may be joingate's own credentials, and no fault of the cluster's. */
  private static String etcdFailures(Snapshot snapshot) {
    StringBuilder lines = new StringBuilder();
    for (Server server : snapshot.servers()) {
      Outcome etcd = snapshot.admission().checks(server.id()).get(Check.ETCD);
      if (etcd != null) {
        lines.append("  %s: %s\n".formatted(server.label(), etcd.detail()));
      }
    }
    return lines.toString();
  }

  private static void refuseIfForeign(Snapshot snapshot, String word) {
    for (Server server : snapshot.servers()) {
      EtcdView view = snapshot.observations(server).etcdView();
      if (view != null
          && isAlien(snapshot, server)
          && !MemberNames.matching(view.members(), word, snapshot.servers()).isEmpty()) {
        throw Declined.notNow(
            "home has no such member: \"%s\" is in the separate cluster on %s, and joingate changes only home."
                .formatted(word, server.label()));
      }
    }
  }

  /**
   * True if some other etcd was seen at the member's address, which shows that the member is gone.
   */
  private static boolean refuseIfAlive(Snapshot snapshot, Home home, EtcdMember member) {
    boolean witnessed = false;
    for (Server server : snapshot.servers()) {
      Observation<EtcdFact> seen = snapshot.observations(server).etcd();
      EtcdView view = seen == null ? null : seen.fact().view();
      if (view != null
          && view.memberId().equals(member.id())
          && view.clusterId().equals(home.clusterId())
          && !isAlien(snapshot, server)) {
        throw alive(member, "on " + server.label());
      }
      if (seen == null || Collections.disjoint(server.aliases(), MemberUrls.hosts(member))) {
        continue;
      }
      Failure failure = seen.fact().failure();
      witnessed |=
          view != null
              && !home.members().stream()
                  .anyMatch(other -> !other.equals(member) && other.id().equals(view.memberId()));
      if (failure != null && failure.kind() == Failure.Kind.CREDENTIALS_REJECTED) {
        throw alive(member, "at its address (" + failure.detail() + ")");
      }
    }
    return witnessed;
  }

  /** The refusal to remove a member that shows a sign of life. */
  public static Declined alive(EtcdMember member, String where) {
    return Declined.notNow(
        "member %s still answers %s.\n  Only a dead member is removed: stop that server's etcd first, or remove the server with the distribution's own command."
            .formatted(MemberNames.describe(member), where));
  }

  private static boolean isAlien(Snapshot snapshot, Server server) {
    Outcome cluster = snapshot.admission().checks(server.id()).get(Check.CLUSTER);
    return cluster != null
        && (cluster.reason() == Reason.FOREIGN_CLUSTER
            || cluster.reason() == Reason.AMBIGUOUS_CLUSTER);
  }
}

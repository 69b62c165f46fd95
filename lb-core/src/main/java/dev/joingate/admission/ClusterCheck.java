package dev.joingate.admission;

import dev.joingate.config.Settings;
import dev.joingate.discovery.Server;
import dev.joingate.probes.EtcdView;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a {@link HomeDecision} means for one server, in words. */
final class ClusterCheck {
  private static final Outcome WAITING = Outcome.unknown("waiting to hear from the other servers");

  private final HomeDecision decision;
  private final Evidence evidence;

  ClusterCheck(HomeDecision decision, Evidence evidence) {
    this.decision = decision;
    this.evidence = evidence;
  }

  /** The command that makes this server's cluster home for the daemon that is judging it. */
  static String adoptCommand(String serverId, Evidence evidence) {
    return "joingate adopt"
        + evidence.settings().host().option()
        + " "
        + (evidence.settings().mode() == Settings.Mode.SIDECAR ? "--sidecar " : "")
        + serverId;
  }

  /** Null where the server's etcd gives nothing to go by. */
  @Nullable Outcome of(Server server) {
    for (Group group : decision.groups()) {
      Optional<QuorumMember> member = group.at(server.id());
      if (member.isPresent()) {
        return of(member.get(), group);
      }
    }
    EtcdView view = evidence.of(server).etcdView();
    Home home = decision.memory().home().orElse(null);
    return view != null && home != null && !home.clusterId().equals(view.clusterId())
        ? Outcome.no(Reason.FOREIGN_CLUSTER, otherId(view, home))
        : null;
  }

  private Outcome of(QuorumMember member, Group group) {
    String adopt = adoptCommand(member.serverId(), evidence);
    if (decision.selection() instanceof HomeDecision.Tied tie && tie.groups().contains(group)) {
      String all = tie.groups().stream().map(Group::servers).collect(Collectors.joining(" | "));
      return Outcome.no(
              Reason.AMBIGUOUS_CLUSTER, "separate clusters have an equal claim (" + all + ")")
          .advising("; to choose this one, run: " + adopt);
    }
    Home home = decision.memory().home().orElse(null);
    if (decision.isUndecided() || home == null) {
      return WAITING;
    }
    if (decision.homeGroup().at(member.serverId()).isPresent()) {
      return inHome(member, home);
    }
    if (decision.homeGroup().listsMutually(member)) {
      return diverged(member);
    }
    if (decision.selection() instanceof HomeDecision.Hidden hidden) {
      return Outcome.no(
              Reason.FOREIGN_CLUSTER,
              difference(member, home)
                  + "; it does not take over, as home's etcd cannot be seen but "
                  + hidden.serverId()
                  + " still answers")
          .advising("; if home is gone, run: " + adopt);
    }
    if (decision.memory().state() instanceof HomeState.Claimed claim && claim.isBy(group)) {
      long left =
          Duration.ofNanos(claim.since() + HomeSituation.TAKEOVER - evidence.now() - 1).toSeconds()
              + 1;
      return Outcome.no(
              Reason.FOREIGN_CLUSTER,
              difference(member, home)
                  + "; home has no quorum, so it takes over within "
                  + left
                  + " s")
          .advising(", or run: " + adopt);
    }
    if (isNewcomer(member, home)) {
      return Outcome.no(
          Reason.ETCD_NOT_MEMBER, "home does not list " + member.view().memberId() + " yet");
    }
    return Outcome.no(Reason.FOREIGN_CLUSTER, difference(member, home))
        .advising(
            decision.homeGroup().ids().isEmpty()
                ? "; if this is the cluster to serve, run: " + adopt
                : "; home works, and `joingate doctor` says how to join this server to it. Only to"
                    + " give home up for this cluster, run: "
                    + adopt);
  }

  private Outcome inHome(QuorumMember member, Home home) {
    if (decision.memory().lastSeen().revisions().hasDiverged(member)) {
      return diverged(member);
    }
    if (RevisionCheck.hasLeapt(member, decision.homeGroup())) {
      return Outcome.unknown(
          "its revision is far ahead of the other members'; waiting for their next answers");
    }
    String id = member.view().memberId();
    boolean listed = home.members().stream().anyMatch(one -> one.id().equals(id));
    return listed || decision.memory().lastSeen().listedAt() <= member.finishedAt()
        ? Outcome.pass("in the home cluster, " + home.clusterId())
        : Outcome.no(Reason.ETCD_NOT_MEMBER, "home no longer lists member " + id);
  }

  private static Outcome diverged(QuorumMember member) {
    return Outcome.no(
            Reason.ETCD_DIVERGED,
            "etcd member "
                + member.view().memberId()
                + " disagrees with most of home's voters about the revision, so its data differs"
                + " from theirs")
        .advising("; remove that member, and join its server again");
  }

  /** It lists home's members, and their last answers may just be older than its arrival. */
  private boolean isNewcomer(QuorumMember member, Home home) {
    return home.clusterId().equals(member.view().clusterId())
        && !new ExcludedMembers(decision.memory().excluded()).has(member)
        && decision.homeGroup().ids().stream().anyMatch(member.view()::lists);
  }

  private static String difference(QuorumMember member, Home home) {
    if (!home.clusterId().equals(member.view().clusterId())) {
      return otherId(member.view(), home);
    }
    return member.behind()
        ? "its etcd has home's id but older data: it was re-initialised or restored"
        : "its etcd has home's id but is a separate cluster: one of them was reset or restored";
  }

  private static String otherId(EtcdView view, Home home) {
    return "its etcd is in cluster " + view.clusterId() + ", and home is " + home.clusterId();
  }
}

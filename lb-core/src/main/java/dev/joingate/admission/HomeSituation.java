package dev.joingate.admission;

import dev.joingate.config.Settings;
import dev.joingate.discovery.MemberUrls;
import dev.joingate.monitor.Loop;
import dev.joingate.probes.EtcdMember;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The groups that answer, set against what is remembered. Each question that a row of the {@link
 * HomePolicy} asks gives what the row acts on, or nothing if the row does not fit.
 */
final class HomeSituation {
  /** How long a group must have quorum, while home has none, to take its place. */
  static final long TAKEOVER = Duration.ofSeconds(30).toNanos();

  final HomeMemory memory;
  final Evidence evidence;
  final List<Group> groups;
  final EtcdServers etcdServers;
  private final ExcludedMembers excluded;
  private final OtherCaServers otherCa;

  HomeSituation(HomeMemory memory, Evidence evidence) {
    this.memory = memory;
    this.evidence = evidence;
    groups = Group.among(QuorumMember.in(evidence, memory));
    excluded = new ExcludedMembers(memory.excluded());
    etcdServers = new EtcdServers(memory, evidence);
    otherCa = new OtherCaServers(etcdServers, evidence);
  }

  /** The CAs that joingate trusts now or, until they are loaded and with sidecars, last did. */
  Set<String> authorities() {
    return evidence.authorities().isEmpty() ? memory.authorities() : evidence.authorities();
  }

  /** Why all that is remembered is about another cluster, if it is. */
  Optional<HomeEvent.Forgotten> otherClustersCa() {
    return CaChange.since(memory, evidence);
  }

  Optional<Group> largestHoldingMost() {
    return only(largest()).filter(etcdServers::holdsMost);
  }

  Optional<Group> largestOfAllProbed() {
    return only(largest())
        .filter(group -> etcdServers.allProbed() && !otherCa.areAtLeastAsManyAs(group));
  }

  /** Why there is no first home yet. Always fits. */
  Optional<HomeDecision.Selection> otherwiseWithNoHome() {
    if (!etcdServers.allProbed()) {
      return Optional.of(HomeDecision.NotFound.YET);
    }
    return Optional.of(
        largest().size() > 1 ? new HomeDecision.Tied(groups) : HomeDecision.NotFound.AT_ALL);
  }

  Optional<Group> majorityOutsideHome() {
    Group home = homeGroup().orElse(Group.EMPTY);
    return majority()
        .filter(group -> !home.members().containsAll(group.members()) && !isJoining(group, home));
  }

  Optional<HomeEvent.Forgotten> outvotedByOtherCa() {
    return homeGroup()
        .filter(otherCa::outvote)
        .map(home -> HomeEvent.Forgotten.OUTVOTED_BY_OTHER_CA);
  }

  /**
   * A group that is not taken for home, though most of home's voters answer in it. Two at least, as
   * one server can be wiped by mistake, and only if whoever is taken for home is its peer.
   */
  Optional<Group> mostOfHomesVoters() {
    Set<String> voters = home().voters();
    List<QuorumMember> takenForHome = Group.union(of(GroupClass.SAME)).members();
    return groups.stream()
        .filter(
            group ->
                group.clusterId().equals(home().clusterId()) && classOf(group) != GroupClass.SAME)
        .filter(
            group ->
                group.ids().stream().filter(voters::contains).count()
                    > Math.max(1, voters.size() / 2))
        .filter(group -> takenForHome.stream().allMatch(group::listsMutually))
        .findFirst();
  }

  /** The members that answer as home. */
  Optional<Group> homeGroup() {
    List<Group> same = of(GroupClass.SAME);
    if (!same.isEmpty()) {
      return Optional.of(Group.union(same));
    }
    return only(soleVoters())
        .filter(group -> etcdServers.holdsMost(group) || listIsFresh() || etcdServers.allProbed());
  }

  Optional<HomeDecision.Selection> unsettledSoleVoters() {
    List<Group> best = soleVoters();
    return best.isEmpty()
        ? Optional.empty()
        : Optional.of(best.size() == 1 ? HomeDecision.NotFound.YET : new HomeDecision.Tied(best));
  }

  /**
   * A group in which the server of every one of home's voters answers, so that nobody is left to
   * wait for. A home of one voter may have grown unseen, so then the group must hold most too.
   */
  Optional<Group> allOfHomesServers() {
    List<EtcdMember> voters =
        home().members().stream().filter(member -> !member.learner()).toList();
    return groups.stream()
        .filter(
            group ->
                classOf(group) != GroupClass.BANNED
                    && (voters.size() > 1 || etcdServers.holdsMost(group)))
        .filter(
            group ->
                voters.stream()
                    .allMatch(
                        voter ->
                            etcdServers
                                .at(voter)
                                .anyMatch(server -> group.at(server.id()).isPresent())))
        .findFirst();
  }

  /**
   * For a sidecar: the server that was home all by itself has been wiped, and has joined a larger
   * cluster. So a stray is mended. Only a join leaves it with peers, and no old home to come back.
   */
  Optional<Group> joinedByOnlyVoter() {
    if (evidence.settings().mode() != Settings.Mode.SIDECAR || home().members().size() != 1) {
      return Optional.empty();
    }
    List<String> hosts = MemberUrls.hosts(home().members().get(0));
    return groups.stream()
        .filter(group -> classOf(group) == GroupClass.OTHER && group.voters().size() > 1)
        .filter(
            group ->
                group.freshest().view().members().stream()
                    .filter(member -> group.ids().contains(member.id()))
                    .anyMatch(member -> !Collections.disjoint(hosts, MemberUrls.hosts(member))))
        .findFirst();
  }

  /** Not seeing a quorum is not seeing that there is none. */
  Optional<HomeDecision.Selection> signOfHiddenHome() {
    return claimant()
        .flatMap(group -> new UnseenVoters(memory, evidence).signOfLife())
        .map(HomeDecision.Hidden::new);
  }

  Optional<Group> claimantWhoseWaitIsOver() {
    return claimant().filter(group -> evidence.now() - claimedSince(group) >= TAKEOVER);
  }

  /** The group that may take the place of a home that stays away. */
  Optional<Group> claimant() {
    return majority()
        .or(
            () ->
                groups.stream()
                    .filter(group -> etcdServers.isRestoredElsewhere(home(), group))
                    .findFirst())
        .filter(group -> classOf(group) != GroupClass.BANNED)
        .or(() -> only(of(GroupClass.RESET)));
  }

  /** Several reset servers are a tie, and anything else waits for {@code adopt}. Always fits. */
  Optional<HomeDecision.Selection> otherwiseWithHomeAway() {
    List<Group> resets = of(GroupClass.RESET);
    return Optional.of(
        resets.isEmpty() ? HomeDecision.NotFound.AT_ALL : new HomeDecision.Tied(resets));
  }

  long claimedSince(Group group) {
    return memory.state() instanceof HomeState.Claimed claim && claim.isBy(group)
        ? claim.since()
        : evidence.now();
  }

  /** The server's group, or all of home's if it is in one of those. */
  Optional<Group> groupOf(String serverId) {
    return Stream.concat(Stream.of(Group.union(of(GroupClass.SAME))), groups.stream())
        .filter(group -> group.at(serverId).isPresent())
        .findFirst();
  }

  /** Only for a state that has one. */
  Home home() {
    return memory.home().orElseThrow();
  }

  private GroupClass classOf(Group group) {
    return memory.home().map(home -> GroupClass.of(group, home, excluded)).orElse(GroupClass.OTHER);
  }

  private List<Group> of(GroupClass wanted) {
    return groups.stream().filter(group -> classOf(group) == wanted).toList();
  }

  private List<Group> largest() {
    return Group.best(groups, group -> group.ids().size());
  }

  private Optional<Group> majority() {
    return groups.stream().filter(etcdServers::holdsMost).findFirst();
  }

  /**
   * If several groups list home's one voter, prefer that with most voters: a reset leaves only one.
   */
  private List<Group> soleVoters() {
    return Group.best(of(GroupClass.SOLE_VOTER), group -> group.voters().size());
  }

  /** It lists a member of home, whose answer may just be older than the group's arrival. */
  private boolean isJoining(Group group, Group home) {
    return !excluded.anyIn(group)
        && home.members().stream()
            .map(QuorumMember::view)
            .anyMatch(
                view ->
                    view.clusterId().equals(group.clusterId())
                        && group.voters().contains(view.memberId()));
  }

  /** Home gave its member list a moment ago, so it has not grown unseen. */
  private boolean listIsFresh() {
    long listedAt = memory.lastSeen().listedAt();
    return listedAt != Loop.NEVER
        && evidence.now() - listedAt < evidence.settings().probing().timeout().toNanos();
  }

  private static Optional<Group> only(List<Group> groups) {
    return groups.size() == 1 ? Optional.of(groups.get(0)) : Optional.empty();
  }
}

package dev.joingate.admission;

import dev.joingate.discovery.Server;
import dev.joingate.monitor.Observation;
import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdView;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A voter that has lately completed a linearizable read. Only these have a say in who home is.
 *
 * @param continuous it answers on the connection on which it was seen in home, so it is the same
 *     process with the same raft log
 * @param behind it has home's id, but a revision that home had already passed
 */
record QuorumMember(
    String serverId,
    EtcdView view,
    long startedAt,
    long finishedAt,
    boolean continuous,
    boolean behind) {
  static List<QuorumMember> in(Evidence evidence, HomeMemory memory) {
    Home home = memory.home().orElse(null);
    List<QuorumMember> all = new ArrayList<>();
    for (Server server : evidence.servers()) {
      Observation<EtcdFact> seen = evidence.of(server).etcd();
      EtcdView view = seen == null ? null : seen.fact().view();
      // A server that is no longer listed is watched for its connections, and founds no home.
      boolean leftOutside =
          server.source() == Server.Source.LEAVING
              && !memory.includes(server.id())
              && !isListed(view, home);
      if (seen == null || view == null || !evidence.hasMember(server) || leftOutside) {
        continue;
      }
      boolean current = !evidence.expired(seen) && seen.startedAt() > memory.notBefore();
      if (current && view.quorum() && !view.learner() && view.lists(view.memberId())) {
        boolean sameId = home != null && home.clusterId().equals(view.clusterId());
        boolean behind =
            sameId && view.revision() < memory.lastSeen().floor().floorAt(seen.startedAt());
        boolean continuous =
            sameId
                && !behind
                && HomeMemory.EtcdConnection.of(view)
                    .equals(memory.lastSeen().connections().get(server.id()));
        all.add(
            new QuorumMember(
                server.id(), view, seen.startedAt(), seen.finishedAt(), continuous, behind));
      }
    }
    return all;
  }

  /** All that speaks for one whose connections were handed over to this daemon. */
  private static boolean isListed(@Nullable EtcdView view, @Nullable Home home) {
    return view != null
        && home != null
        && home.clusterId().equals(view.clusterId())
        && view.members().size() > 1
        && home.members().stream().anyMatch(member -> member.id().equals(view.memberId()));
  }

  boolean isPeerOf(QuorumMember other) {
    return behind == other.behind && listsMutually(other);
  }

  boolean listsMutually(QuorumMember other) {
    return view.clusterId().equals(other.view.clusterId())
        && view.lists(other.view.memberId())
        && other.view.lists(view.memberId());
  }
}

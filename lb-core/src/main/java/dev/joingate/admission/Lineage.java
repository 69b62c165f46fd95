package dev.joingate.admission;

import dev.joingate.monitor.Loop;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The history, and the short-lived knowledge that keeps late and reordered answers from bending it.
 *
 * @param sessions by server id, the etcd connection on which it was last seen in home
 * @param listedAt when the probe behind home's member list began
 * @param outsiders by session, since when it has had quorum outside home
 * @param claim the group that is waiting to take over from an absent home
 * @param notBefore probes begun earlier were verified by a CA that has since been replaced
 */
record Lineage(
    History history,
    Map<String, String> sessions,
    long listedAt,
    Watermarks watermarks,
    Map<String, Long> outsiders,
    @Nullable Claim claim,
    long notBefore) {
  static Lineage from(History history, long notBefore) {
    Home home = history.home();
    Watermarks marks = Watermarks.of(home == null ? 0 : home.revision());
    return new Lineage(history, Map.of(), Loop.NEVER, marks, Map.of(), null, notBefore);
  }

  Lineage under(Set<String> authorities) {
    History next = new History(history.home(), history.strays(), authorities);
    return new Lineage(next, sessions, listedAt, watermarks, outsiders, claim, notBefore);
  }

  /** A group's unbroken time with quorum while home has none. */
  record Claim(String clusterId, Set<String> members, long since) {
    boolean isBy(Group group) {
      return clusterId.equals(group.clusterId()) && !Collections.disjoint(members, group.ids());
    }
  }
}

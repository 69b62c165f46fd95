package dev.joingate.discovery;

import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.EtcdView;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What etcd says about who the servers are.
 *
 * @param clusterId the home cluster's id, or empty
 * @param members the home cluster's members; a foreign cluster's never get here
 * @param identities by server id, the member that last answered there. It outlasts an outage, so a
 *     server with two addresses stays one server while it is down.
 */
public record Membership(
    String clusterId, List<EtcdMember> members, Map<String, Identity> identities) {
  public static final Membership NONE = new Membership("", List.of(), Map.of());

  public Membership {
    members = List.copyOf(members);
    identities = Map.copyOf(identities);
  }

  Identity identityOf(EtcdMember member) {
    return new Identity(clusterId, member.id(), member.peerUrls());
  }

  /** One member at one place: a member that moves is found again at its new address. */
  public record Identity(String clusterId, String memberId, List<String> peerUrls) {
    public static Optional<Identity> of(EtcdView view) {
      return view.members().stream()
          .filter(member -> member.id().equals(view.memberId()))
          .findFirst()
          .map(self -> new Identity(view.clusterId(), self.id(), self.peerUrls()));
    }
  }
}

package dev.joingate.members;

import dev.joingate.config.Addresses;
import dev.joingate.discovery.MemberUrls;
import dev.joingate.discovery.Roster;
import dev.joingate.discovery.Server;
import dev.joingate.probes.EtcdMember;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Finds etcd members by what an operator would call them. */
final class MemberNames {
  private MemberNames() {}

  /** The members with this id or, if none has it, this name, node name, address or URL. */
  static List<EtcdMember> matching(List<EtcdMember> members, String wanted, List<Server> servers) {
    String word = wanted.strip().toLowerCase(Locale.ROOT);
    String id = word.replaceFirst("^(0x)?0*", "");
    List<EtcdMember> byId =
        members.stream()
            .filter(member -> member.id().equals(id) || decimal(member).equals(word))
            .toList();
    if (!byId.isEmpty()) {
      return byId;
    }
    Set<String> hosts = new HashSet<>(Set.of(Addresses.normalHost(word)));
    Roster.matching(servers, word).forEach(server -> hosts.addAll(server.aliases()));
    return members.stream()
        .filter(
            member ->
                isCalled(member, word)
                    || !Collections.disjoint(MemberUrls.hosts(member), hosts)
                    || Stream.concat(member.peerUrls().stream(), member.clientUrls().stream())
                        .anyMatch(url -> url.equalsIgnoreCase(word) || url.endsWith("//" + word)))
        .toList();
  }

  static String describe(EtcdMember member) {
    return "%s (%s, %s)"
        .formatted(
            member.id(),
            member.name().isEmpty() ? "never started" : member.name(),
            String.join(" ", member.peerUrls()));
  }

  /** As etcdctl's JSON prints it. */
  private static String decimal(EtcdMember member) {
    return Long.toUnsignedString(Long.parseUnsignedLong(member.id(), 16));
  }

  /** RKE2 and K3s add eight hex digits to the node's name. */
  private static boolean isCalled(EtcdMember member, String word) {
    String name = member.name().toLowerCase(Locale.ROOT);
    return !name.isEmpty()
        && (name.equals(word) || name.replaceFirst("-[0-9a-f]{8}$", "").equals(word));
  }
}

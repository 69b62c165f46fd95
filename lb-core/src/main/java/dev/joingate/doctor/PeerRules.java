package dev.joingate.doctor;

import static java.util.Objects.requireNonNull;

import dev.joingate.config.Addresses;
import dev.joingate.discovery.MemberUrls;
import dev.joingate.probes.PortFact;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether members can be reached at their peer URLs, when a join or the quorum depends on it. */
final class PeerRules {
  // Netmasks are not known, so "one network" is a generous guess: a /16, or a /48.
  private static final int IPV4_NETWORK_BYTES = 2;
  private static final int IPV6_NETWORK_BYTES = 6;

  private PeerRules() {}

  /** Dead voters are left out: their closed ports are no news. */
  static List<Member> suspects(Members members, Question question) {
    boolean atStake =
        question.joiner() != null
            || members.all().stream()
                .anyMatch(one -> !one.votes() || (one.view() != null && !one.works()));
    return members.all().stream()
        .filter(one -> atStake && (one.view() != null || !one.votes()))
        .toList();
  }

  static void apply(Examination exam) {
    List<Member> suspects = suspects(exam.members, exam.question);
    if (suspects.isEmpty() && exam.members.all().size() == 1) {
      exam.skip(
          "peer-urls",
          "no second member shows that the only one's peer URL can be reached",
          "run doctor on the next server, with --joining ADDRESS");
    }
    Question.Joiner joiner = exam.question.joiner();
    boolean fromJoiner =
        joiner != null && !Collections.disjoint(joiner.aliases(), exam.seen.hereAddresses());
    List<Member> working = exam.members.working();
    // Voters with quorum reach each other, so it is this machine that a firewall keeps out.
    boolean walledOff =
        !fromJoiner
            && working.size() > 1
            && working.stream().allMatch(voter -> closed(exam, voter) != null);
    if (walledOff) {
      exam.skip(
          "peer-urls",
          "every voter's peer port is closed to " + exam.seen.here() + ", though not to each other",
          "run doctor on the joining server, with --joining ADDRESS");
    } else if (joiner != null && !fromJoiner && !suspects.isEmpty()) {
      exam.skip(
          "joining-network",
          "the peer ports were tried from " + exam.seen.here() + ", not from the joining server",
          "run the same command there");
    }
    for (Member member : suspects) {
      String closed = walledOff ? null : closed(exam, member);
      List<String> evidence = new ArrayList<>(List.of("etcd lists " + member.label()));
      String elsewhere = elsewhere(exam, member);
      Stream.of(elsewhere, closed).filter(Objects::nonNull).forEach(evidence::add);
      Severity severity =
          closed != null && fromJoiner && member.votes() ? Severity.ERROR : Severity.WARNING;
      if (elsewhere != null) {
        exam.find(
            isLoopbackOnly(member) ? Severity.ERROR : severity,
            Problem.PEER_URL_OTHER_NETWORK,
            "the peer URL of member " + member.id() + " is on another network",
            evidence,
            exam.fixes.peerAddress());
      } else if (closed != null) {
        exam.find(
            severity,
            Problem.PEER_PORT_CLOSED,
            "the peer port of member " + member.id() + " is closed, seen from " + exam.seen.here(),
            evidence,
            Step.of(
                "Make sure that its etcd runs, and open that TCP port and etcd's client port"
                    + " between all servers, in both directions. To test it from another server:",
                peers(member)
                    .map(peer -> "nc -vz " + Step.word(peer.getHostString()) + " " + peer.getPort())
                    .toArray(String[]::new)));
      }
    }
  }

  /** Why none of the member's peer URLs took a connection, or null if one did or none was tried. */
  private static @Nullable String closed(Examination exam, Member member) {
    String why = null;
    for (String url : member.entry().peerUrls()) {
      PortFact fact = exam.seen.peers().get(url);
      if (fact == null || fact.failure() == null) {
        return null;
      }
      why = "from " + exam.seen.here() + ": " + fact.failure().detail();
    }
    return why;
  }

  private static @Nullable String elsewhere(Examination exam, Member member) {
    if (isLoopbackOnly(member)) {
      return "a loopback address leads every other server to itself";
    }
    List<InetAddress> own = addresses(member);
    List<InetAddress> voters =
        exam.members.working().stream()
            .filter(voter -> !voter.equals(member))
            .flatMap(voter -> addresses(voter).stream())
            .toList();
    if (own.isEmpty() || share(own, voters)) {
      return null;
    }
    if (member.view() == null) {
      return voters.isEmpty() ? null : "the voters' peer URLs are at " + listed(voters);
    }
    InetAddress reached = requireNonNull(member.server()).address();
    // Voters with quorum show that their peer URLs work, however far apart.
    return reached == null
            || (reached.isLoopbackAddress()
                && own.stream().noneMatch(InetAddress::isLoopbackAddress))
            || share(own, List.of(reached))
            || (member.works() && !voters.isEmpty())
        ? null
        : "the server itself answers at " + Addresses.text(reached);
  }

  private static boolean isLoopbackOnly(Member member) {
    InetAddress reached = member.server() == null ? null : member.server().address();
    return reached != null
        && !reached.isLoopbackAddress()
        && peers(member).findAny().isPresent()
        && peers(member)
            .map(InetSocketAddress::getHostString)
            .allMatch(
                host ->
                    host.equals("localhost")
                        || Addresses.literal(host)
                            .filter(InetAddress::isLoopbackAddress)
                            .isPresent());
  }

  private static Stream<InetSocketAddress> peers(Member member) {
    return member.entry().peerUrls().stream().flatMap(url -> MemberUrls.parse(url).stream());
  }

  private static List<InetAddress> addresses(Member member) {
    return peers(member).flatMap(peer -> Addresses.literal(peer.getHostString()).stream()).toList();
  }

  private static boolean share(List<InetAddress> some, List<InetAddress> others) {
    return some.stream()
        .anyMatch(
            one -> others.stream().anyMatch(other -> Arrays.equals(network(one), network(other))));
  }

  private static byte[] network(InetAddress address) {
    byte[] bytes = address.getAddress();
    return Arrays.copyOf(bytes, bytes.length == 4 ? IPV4_NETWORK_BYTES : IPV6_NETWORK_BYTES);
  }

  private static String listed(List<InetAddress> addresses) {
    return addresses.stream().map(Addresses::text).collect(Collectors.joining(", "));
  }
}

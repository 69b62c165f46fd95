package dev.joingate.discovery;

import dev.joingate.config.Addresses;
import dev.joingate.probes.EtcdMember;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the hosts and ports out of an etcd member's URLs. */
public final class MemberUrls {
  private static final Pattern URL =
      Pattern.compile("https?://(\\[[0-9a-fA-F:.]+]|[\\w.-]+)(?::(\\d{1,5}))?/?");

  private MemberUrls() {}

  /** The unresolved host and port of a URL, if it is one that can be dialled. */
  public static Optional<InetSocketAddress> parse(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String host = Addresses.normalHost(parts.group(1).replace("[", "").replace("]", ""));
    int port = parts.group(2) == null ? 443 : Integer.parseInt(parts.group(2));
    boolean wildcard = Addresses.literal(host).filter(InetAddress::isAnyLocalAddress).isPresent();
    return wildcard || port == 0 || port > 65535
        ? Optional.empty()
        : Optional.of(InetSocketAddress.createUnresolved(host, port));
  }

  /** The member's hosts: those of its client URLs, then those of its peer URLs. */
  public static List<String> hosts(EtcdMember member) {
    return Stream.concat(member.clientUrls().stream(), member.peerUrls().stream())
        .flatMap(url -> parse(url).stream())
        .map(InetSocketAddress::getHostString)
        .distinct()
        .toList();
  }

  static Optional<Integer> clientPort(EtcdMember member, String host) {
    return member.clientUrls().stream()
        .flatMap(url -> parse(url).stream())
        .filter(url -> url.getHostString().equals(host))
        .map(InetSocketAddress::getPort)
        .findFirst();
  }
}

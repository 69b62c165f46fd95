package dev.joingate.config;

import static org.apiguardian.api.API.Status.INTERNAL;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apiguardian.api.API;

/** The one spelling of each address and host. Nothing here asks DNS. */
public final class Addresses {
  private static final String OCTET = "(?:0|[1-9][0-9]{0,2})";
  private static final Pattern IPV4 = Pattern.compile(OCTET + "(?:\\." + OCTET + "){3}");
  private static final Pattern IPV6 = Pattern.compile("[0-9a-f:]*:(?:[0-9a-f]*|" + IPV4 + ")");

  private Addresses() {}

  /** Dotted IPv4, or the shortest IPv6 form without a zone. */
  public static String text(InetAddress address) {
    return NetUtil.toAddressString(address);
  }

  /** {@code 192.0.2.1:6443} or {@code [2001:db8::1]:6443}. */
  public static String text(InetSocketAddress address) {
    String host =
        address.isUnresolved() ? normalHost(address.getHostString()) : text(address.getAddress());
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  /**
   * The address that the text spells, if it does. Forms that programs disagree on, such as {@code
   * 010.0.0.1} and {@code 10.1}, do not count.
   */
  public static Optional<InetAddress> literal(String text) {
    String bare = Words.normal(text);
    if (bare.startsWith("[") && bare.endsWith("]") && bare.contains(":")) {
      bare = bare.substring(1, bare.length() - 1);
    }
    if (bare.length() > 45 || !(IPV4.matcher(bare).matches() || IPV6.matcher(bare).matches())) {
      return Optional.empty();
    }
    return Optional.ofNullable(NetUtil.createInetAddressFromIpAddressString(bare));
  }

  /** Whether two places to listen are one. Either wildcard takes both IPv4 and IPv6. */
  @API(status = INTERNAL)
  public static boolean isSameBind(InetSocketAddress one, InetSocketAddress other) {
    return one.equals(other)
        || (one.getPort() == other.getPort()
            && one.getAddress().isAnyLocalAddress()
            && other.getAddress().isAnyLocalAddress());
  }

  /** Whether only one of the two can be listened on at a time. */
  @API(status = INTERNAL)
  public static boolean overlap(InetSocketAddress one, InetSocketAddress other) {
    return one.getPort() == other.getPort()
        && (one.equals(other)
            || one.getAddress().isAnyLocalAddress()
            || other.getAddress().isAnyLocalAddress());
  }

  /** A canonical IP address without brackets, or a lower-case name without a final dot. */
  public static String normalHost(String host) {
    String name = Words.normal(host);
    String bare = name.endsWith(".") ? name.substring(0, name.length() - 1) : name;
    return literal(bare).map(Addresses::text).orElse(bare);
  }
}

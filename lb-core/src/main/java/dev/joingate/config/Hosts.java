package dev.joingate.config;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a setting as a host, a place to listen, or a range of addresses. */
final class Hosts {
  private static final Pattern WITH_PORT = Pattern.compile("(\\[[^\\]]*\\]|[^:]*):([^:]*)");
  private static final Pattern LABEL = Pattern.compile("[a-z0-9_](?:[a-z0-9_-]{0,61}[a-z0-9_])?");

  /** A normal host, and the port after it if there was one. */
  record HostPort(String host, @Nullable Integer port) {}

  /** An IP address, and the port after it if there was one. */
  record AddressPort(InetAddress address, @Nullable Integer port) {}

  private Hosts() {}

  static AddressPort address(Node node) {
    HostPort given = server(node);
    InetAddress address =
        Addresses.literal(given.host())
            .orElseThrow(
                () ->
                    node.invalid(
                        "is not an IP address",
                        "Write it as \"192.0.2.1\", \"192.0.2.1:PORT\" or"
                            + " \"[2001:db8::1]:PORT\"."));
    return new AddressPort(address, given.port());
  }

  static HostPort server(Node node) {
    HostPort given = split(node);
    String host = given.host();
    Optional<InetAddress> address = Addresses.literal(host);
    if (address.isEmpty()) {
      checkName(node, host);
    } else if (address.get().isAnyLocalAddress() || address.get().isMulticastAddress()) {
      throw node.invalid("is not one machine's address", "Give the server's own address.");
    }
    return given;
  }

  static InetSocketAddress bind(Node node) {
    if (node.text().matches("[0-9]{1,5}")) {
      throw node.invalid(
          "has no address",
          "Write \"0.0.0.0:"
              + node.text()
              + "\" for every address, or \"127.0.0.1:"
              + node.text()
              + "\" for this machine alone.");
    }
    HostPort given = split(node);
    if (given.port() == null) {
      throw node.invalid(
          "has no port",
          "Write \"ADDRESS:PORT\", with an IPv6 address in brackets: \"[::]:6443\".");
    }
    String host =
        switch (given.host()) {
          case "", "*" -> "0.0.0.0";
          case "localhost" -> "127.0.0.1";
          default -> given.host();
        };
    InetAddress address =
        Addresses.literal(host)
            .filter(literal -> !literal.isMulticastAddress())
            .orElseThrow(
                () ->
                    node.invalid(
                        "is not an IP address to listen on",
                        "Give one of this machine's, or 0.0.0.0 for all of them."));
    return new InetSocketAddress(address, given.port());
  }

  static Network network(Node node) {
    String[] parts = node.text().split("/", 2);
    InetAddress base =
        Addresses.literal(parts[0])
            .orElseThrow(
                () ->
                    node.invalid(
                        "is not an IP address or range",
                        "Write it as \"192.0.2.101\" or \"192.0.2.0/24\"."));
    int bits = base.getAddress().length * 8;
    if (parts.length == 1) {
      return new Network(base, bits);
    }
    String prefix = Words.trim(parts[1]);
    if (!prefix.matches("[0-9]{1,3}") || Integer.parseInt(prefix) > bits) {
      throw node.invalid(
          "has a bad prefix length", "After the / give a number from 0 to " + bits + ".");
    }
    return new Network(base, Integer.parseInt(prefix));
  }

  private static HostPort split(Node node) {
    String text = node.text();
    if (text.contains("://")) {
      String bare = text.substring(text.indexOf("://") + 3).split("[/?#]", 2)[0];
      // RKE2's `server:` URL names the supervisor's port, but a port here is the API's.
      bare = bare.substring(bare.lastIndexOf('@') + 1).replaceFirst(":9345$", "");
      throw node.invalid("is a URL", "Write " + Words.quoted(bare) + ".");
    }
    if (text.contains(",") || text.contains(";") || text.matches("(?s)[^\\s:]++\\s++[^:].*")) {
      throw node.invalid(
          "is not one address",
          "Give each address by itself, as in [\"192.0.2.1\", \"192.0.2.2\"].");
    }
    Matcher parts = WITH_PORT.matcher(text);
    if (!parts.matches()) {
      return new HostPort(Addresses.normalHost(text), null);
    }
    String port = Words.trim(parts.group(2));
    if (!port.matches("[0-9]{1,5}")
        || Integer.parseInt(port) < 1
        || Integer.parseInt(port) > 65_535) {
      throw node.invalid("has a bad port", "After the colon give a number from 1 to 65535.");
    }
    return new HostPort(Addresses.normalHost(parts.group(1)), Integer.parseInt(port));
  }

  private static void checkName(Node node, String host) {
    if (host.contains(":")) {
      throw node.invalid(
          "is not an IPv6 address",
          "Write it as \"2001:db8::1\", or \"[2001:db8::1]:6443\" with a port, and with no %zone.");
    }
    // No top-level domain is a number, and resolvers read such names as odd forms of IPv4.
    if (host.matches("(?:.*\\.)?(?:[0-9]+|0x[0-9a-f]+)|(?:[0-9]+\\.){3}[^.]{0,3}")) {
      throw node.invalid(
          "is not an IPv4 address", "Write four numbers from 0 to 255, without leading zeros.");
    }
    if (host.length() > 253
        || Words.looksSecret(node.text().contains(".") ? "" : node.text())
        || !Arrays.stream(host.split("\\.", -1)).allMatch(LABEL.asMatchPredicate())) {
      throw node.invalid(
          "is not a host name or IP address", "Write it as \"m1.example.net\" or \"192.0.2.1\".");
    }
  }
}

package dev.joingate.proxy;

import java.util.Locale;

/** Why a client was closed without having been served. */
public enum Refusal {
  NO_SERVER("no admitted server could take it; see `joingate status`"),
  ONLY_ITSELF(
      "the only usable server is the client itself. If a balancer in front hides the clients'"
          + " addresses, have it send PROXY headers and list it in proxy-protocol.from"),
  CONNECTION_LIMIT("limits.connections is reached"),
  SOURCE_LIMIT("its address has reached limits.per-source"),
  DESCRIPTOR_LIMIT("no file descriptors are left; raise LimitNOFILE or `ulimit -n`"),
  BAD_PROXY_HEADER("its address is in proxy-protocol.from, but it sent no valid PROXY header");

  final String explanation;

  Refusal(String explanation) {
    this.explanation = explanation;
  }

  String explanationIn(String pool) {
    return switch (this) {
      case CONNECTION_LIMIT -> "pools." + pool + ".limits.connections is reached";
      case SOURCE_LIMIT -> "its address has reached pools." + pool + ".limits.per-source";
      default -> explanation;
    };
  }

  public String id() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

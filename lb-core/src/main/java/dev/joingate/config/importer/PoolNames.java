package dev.joingate.config.importer;

import dev.joingate.config.Listener;
import dev.joingate.config.Spelling;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Gives each pool a name that the configuration takes, as near to its old one as may be. */
final class PoolNames {
  /** Leaves room for a number after it. */
  private static final int MAX_LENGTH = 27;

  private final Set<String> taken =
      new HashSet<>(
          List.of(
              Listener.API,
              Listener.REGISTRATION,
              "bind",
              "server-port",
              "servers",
              "check",
              "send-proxy",
              "balance",
              "idle-timeout",
              "limits"));

  PoolNames(List<Listeners.Entry> listeners) {
    listeners.forEach(listener -> taken.add(listener.name()));
  }

  String next(String old, int port) {
    String plain = old.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    String stem = plain.substring(0, Math.min(plain.length(), MAX_LENGTH)).replaceAll("^-|-$", "");
    if (!stem.matches("[a-z].*") || old.equals(HaproxyLexer.UNNAMED) || Spelling.looksSecret(old)) {
      stem = "port-" + port;
    }
    String name = stem;
    for (int number = 2; !taken.add(name); number++) {
      name = stem + "-" + number;
    }
    return name;
  }
}

package dev.joingate.config.importer;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What is said of the settings that HAProxy and nginx have in common. */
final class Remarks {
  static final String PROBES = "joingate probes every 500 ms by its own rules";
  static final String FEWEST = "joingate picks the server with the fewest connections";
  static final String RETRIES = "joingate tries another server by itself";
  static final String LOGS = "for a line per connection, set log.connections = true";
  static final String LIMITS = "see limits.connections";
  static final String PINS =
      "it pins clients to one server, a joining one perhaps to itself; " + FEWEST;
  static final String RULES =
      "joingate has no rules, so whoever reaches the port reaches the control plane; filter with a"
          + " firewall";
  static final String TLS =
      "the old balancer took part in TLS; joingate passes it through, so clients will see the"
          + " servers' own certificates, which must name the balancer's address";
  static final String PROXY_IN =
      "clients send a PROXY header; list their addresses in proxy-protocol.from, or they will fail";
  static final String PROXY_OUT = "joingate sends no PROXY header to the servers";
  static final String BACKUP =
      "joingate has no standby servers, so this one takes its share once admitted";
  static final String DISABLED =
      "joingate will use this server once it is admitted; hold it back with `joingate drain`";
  static final String FOLLOWED = "each listener has the address and port that led to its pool";
  static final String RESOLVER =
      "joingate asks this host's own resolver for the servers' names; check them with `getent hosts"
          + " NAME`, or write addresses";
  static final String UNCHECKED = "it had no check of its own, and is now checked by a connect";
  static final String UNKNOWN = "a line that means nothing to joingate";

  private static final Pattern TIME = Pattern.compile("([0-9]{1,10})(us|ms|s|m|h|d|w|)");
  private static final Map<String, Long> MICROS =
      Map.of(
          "us",
          1L,
          "ms",
          1_000L,
          "s",
          1_000_000L,
          "m",
          60_000_000L,
          "h",
          3_600_000_000L,
          "d",
          86_400_000_000L,
          "w",
          604_800_000_000L);

  private Remarks() {}

  static Note noReadyz(int line) {
    return Note.unsafe(
        line,
        "this pool never asked /readyz, so a joining or hung server could get traffic; joingate"
            + " asks it, and etcd too");
  }

  /** For a page that says whether the balancer itself is alive. */
  static Note health(int line, String what, List<Pool.Bind> binds) {
    return Note.unsafe(
        line,
        what
            + binds.stream()
                .filter(bind -> bind.port() != Endpoint.NO_PORT)
                .findFirst()
                .map(bind -> " on port " + bind.port())
                .orElse("")
            + ": whatever polls it will fail once it is gone; poll joingate's /livez or /readyz,"
            + " on admin.bind (127.0.0.1:9350 by default)");
  }

  /** A bare number is milliseconds to HAProxy and seconds to nginx. */
  static Note idle(int line, String setting, String value, String bareUnit) {
    Matcher time = TIME.matcher(value);
    String span = "";
    if (time.matches()) {
      long unit = MICROS.getOrDefault(time.group(2).isEmpty() ? bareUnit : time.group(2), 0L);
      BigDecimal seconds =
          new BigDecimal(time.group(1))
              .multiply(BigDecimal.valueOf(unit))
              .divide(BigDecimal.valueOf(1_000_000), 6, RoundingMode.DOWN);
      if (seconds.signum() == 0) {
        return Note.skipped(line, setting + ": the control plane's listeners have no idle timeout");
      }
      span = " after " + seconds.stripTrailingZeros().toPlainString() + " s";
    }
    return Note.unsafe(
        line,
        setting
            + ": it can cut a quiet watch, exec or `logs -f`"
            + span
            + "; the control plane's listeners have no idle timeout");
  }
}

package dev.joingate.config.importer;

import static java.util.stream.Collectors.toSet;

import dev.joingate.config.Addresses;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Says what becomes of each line that bears on an imported HAProxy pool. */
final class HaproxyReview {
  private static final Set<String> CARRIED =
      Set.of("default_backend", ".if", ".elif", ".else", ".endif");
  private static final Set<String> PLAIN_OPTIONS =
      Set.of(
          "check", "check-ssl", "no-check", "no-backup", "enabled", "v4v6", "transparent", "tfo");

  /** The options that are followed by a value, which must not be read as an option. */
  static final Set<String> VALUED_OPTIONS =
      Set.of(
          "port",
          "addr",
          "inter",
          "fastinter",
          "downinter",
          "rise",
          "fall",
          "weight",
          "cookie",
          "maxconn",
          "maxqueue",
          "slowstart",
          "verify",
          "verifyhost",
          "ca-file",
          "crt",
          "sni",
          "check-sni",
          "alpn",
          "resolvers",
          "resolve-prefer",
          "resolve-net",
          "resolve-opts",
          "init-addr",
          "on-marked-down",
          "on-marked-up",
          "on-error",
          "observe",
          "error-limit",
          "track",
          "source",
          "id",
          "name",
          "interface",
          "agent-port",
          "agent-addr",
          "agent-send",
          "agent-inter");

  private static final Set<String> KNOWN =
      Set.of(
          "option",
          "timeout",
          "no",
          "description",
          "errorfile",
          "stats",
          "monitor",
          "http-response",
          "http-reuse",
          "hash-type",
          "capture",
          "source",
          "compression",
          "disabled",
          "enabled",
          "id",
          "backlog",
          "fullconn",
          "external-check");

  private final List<Note> notes = new ArrayList<>();
  private final Predicate<String> isOwnDns;
  private boolean asksReadyz;

  private HaproxyReview(Predicate<String> isOwnDns) {
    this.isOwnDns = isOwnDns;
  }

  /**
   * @param isOwnDns whether the pool's names, through this resolvers section, bypass the system's
   */
  static List<Note> of(
      int poolLine, List<Directive> own, List<Directive> defaults, Predicate<String> isOwnDns) {
    HaproxyReview review = new HaproxyReview(isOwnDns);
    Set<String> overridden = own.stream().map(HaproxyReview::setting).collect(toSet());
    overridden.remove("");
    defaults.stream().filter(line -> !overridden.contains(setting(line))).forEach(review::line);
    own.forEach(review::line);
    if (!review.asksReadyz) {
      review.notes.add(Remarks.noReadyz(poolLine));
    }
    return review.notes;
  }

  /** Whether the line makes HAProxy itself answer that it is alive. */
  static boolean answersHealth(Directive line) {
    int status = line.words().indexOf("status");
    return switch (line.keyword() + " " + line.word(1)) {
      case "mode health" -> true;
      case "http-request return" -> status < 0 || line.word(status + 1).startsWith("2");
      case "http-request deny", "http-request tarpit" -> line.words().contains("200");
      default -> line.keyword().equals("monitor-uri");
    };
  }

  static String healthName(Directive line) {
    return line.keyword().equals("monitor-uri") ? "monitor-uri" : "a health monitor";
  }

  /** The name under which a proxy's line replaces one of its defaults, if it does. */
  private static String setting(Directive line) {
    return switch (line.keyword()) {
      case "mode", "balance", "http-check", "tcp-check" -> line.keyword();
      case "timeout", "option" -> line.keyword() + " " + line.word(1);
      default -> "";
    };
  }

  private void line(Directive line) {
    String keyword = line.keyword();
    if (answersHealth(line)) {
      notes.add(Remarks.health(line.line(), healthName(line), List.of()));
      return;
    }
    switch (keyword) {
      case "bind" -> options(line, 2);
      case "server" -> options(line, 3);
      case "default-server" -> options(line, 1);
      case "server-template" -> {
        notes.add(
            Note.assumed(
                line.line(),
                "server-template became one entry for its name; list the servers singly if you"
                    + " can"));
        options(line, 4);
      }
      case "mode" -> {
        if (!line.word(1).equals("tcp")) {
          unsafe(line, "a mode other than tcp: joingate reads no HTTP, and passes TLS through");
        }
      }
      case "balance" -> {
        if (line.word(1).matches("(?:source|hash|uri|url_param|hdr|rdp-cookie).*")) {
          unsafe(
              line,
              (line.word(1).equals("source") ? "balance source: " : "balance by hash: ")
                  + Remarks.PINS);
        } else {
          skip(line, "balance: " + Remarks.FEWEST);
        }
      }
      case "stick", "stick-table", "cookie" -> unsafe(line, keyword + ": " + Remarks.PINS);
      case "acl", "use_backend", "use-server", "tcp-request", "tcp-response", "http-request" ->
          unsafe(line, keyword + ": " + Remarks.RULES);
      case "http-check", "tcp-check" -> check(line, keyword);
      case "clitimeout", "srvtimeout" ->
          notes.add(Remarks.idle(line.line(), keyword, line.word(1), "ms"));
      case "retries", "retry-on" -> skip(line, keyword + ": " + Remarks.RETRIES);
      case "log", "log-format" -> skip(line, keyword + ": " + Remarks.LOGS);
      case "maxconn" -> skip(line, "maxconn: " + Remarks.LIMITS);
      default -> other(line);
    }
  }

  private void other(Directive line) {
    String both = line.keyword() + " " + line.word(1);
    switch (both) {
      case "timeout client", "timeout server", "timeout tunnel" ->
          notes.add(Remarks.idle(line.line(), both, line.word(2), "ms"));
      case "option httpchk", "option tcp-check", "option ssl-hello-chk", "timeout check" ->
          check(line, both);
      case "timeout connect", "option redispatch" -> skip(line, both + ": " + Remarks.RETRIES);
      case "option tcplog", "option httplog", "option dontlognull" ->
          skip(line, both + ": " + Remarks.LOGS);
      default -> {
        if (KNOWN.contains(line.keyword())) {
          skip(line, line.keyword() + ": joingate has no such setting");
        } else if (line.words().stream().anyMatch(word -> word.matches(".*:[0-9]{2,5}"))) {
          unsafe(
              line,
              "a line with an address was not understood; if it is a server or a bind, correct it");
        } else if (!CARRIED.contains(line.keyword())) {
          skip(line, Remarks.UNKNOWN);
        }
      }
    }
  }

  private void check(Directive line, String name) {
    String rest = String.join(" ", line.from(1));
    asksReadyz |= rest.contains("/readyz");
    if (line.word(1).equals("expect")
        && !line.word(2).equals("!")
        && rest.matches(".*(?<![0-9])40[13\\[(].*")) {
      unsafe(
          line,
          name
              + " expect 401 or 403: a server that is not ready answers the same; joingate wants"
              + " 200 from /readyz");
    } else {
      skip(line, name + ": " + Remarks.PROBES);
    }
  }

  private void options(Directive line, int first) {
    Set<String> dropped = new LinkedHashSet<>();
    for (int at = first; at < line.words().size(); at++) {
      String option = line.word(at);
      String value = VALUED_OPTIONS.contains(option) ? line.word(++at) : "";
      switch (option) {
        case "backup" -> unsafe(line, "backup: " + Remarks.BACKUP);
        case "disabled" -> unsafe(line, "disabled: " + Remarks.DISABLED);
        case "ssl" -> unsafe(line, "ssl: " + Remarks.TLS);
        case "accept-proxy" -> unsafe(line, "accept-proxy: " + Remarks.PROXY_IN);
        case "send-proxy", "send-proxy-v2" -> unsafe(line, option + ": " + Remarks.PROXY_OUT);
        case "interface", "v6only" ->
            unsafe(line, option + ": joingate's bind is limited by its address alone");
        default -> {
          if (option.equals("weight") && value.equals("0")) {
            unsafe(line, "weight 0: " + Remarks.DISABLED);
          } else if (option.equals("verify") && value.equals("none")) {
            unsafe(line, "verify none: any certificate passed; joingate always verifies");
          } else if (option.equals("resolvers") && isOwnDns.test(value)) {
            unsafe(line, "resolvers: that nameserver is not asked; " + Remarks.RESOLVER);
          } else if (option.equals("init-addr") && holdsAddress(value)) {
            unsafe(line, "init-addr: joingate has no address to use while the resolver gives none");
          } else if (!option.equals("v4v6")) {
            boolean known = PLAIN_OPTIONS.contains(option) || VALUED_OPTIONS.contains(option);
            dropped.add(known ? option : "other options");
          }
        }
      }
    }
    if (!dropped.isEmpty()) {
      skip(line, line.keyword() + " options: " + String.join(", ", dropped));
    }
  }

  private static boolean holdsAddress(String list) {
    return Arrays.stream(list.split(",", -1)).anyMatch(it -> Addresses.literal(it).isPresent());
  }

  private void skip(Directive line, String text) {
    notes.add(Note.skipped(line.line(), text));
  }

  private void unsafe(Directive line, String text) {
    notes.add(Note.unsafe(line.line(), text));
  }
}

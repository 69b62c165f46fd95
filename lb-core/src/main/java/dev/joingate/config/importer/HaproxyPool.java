package dev.joingate.config.importer;

import dev.joingate.config.Listener;
import dev.joingate.config.importer.HaproxyLinks.Link;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads a front end and its backend as a plain pool. A line that is not known to be harmless keeps
 * the pool from being converted.
 */
final class HaproxyPool {
  /** Read elsewhere, or of no effect by themselves. */
  private static final Set<String> READ =
      Set.of(
          "bind",
          "server",
          "server-template",
          "default-server",
          "default_backend",
          "use_backend",
          "acl",
          "balance",
          "maxconn",
          "http-check",
          "tcp-check",
          "clitimeout",
          "srvtimeout",
          "description",
          "enabled",
          "id");

  private static final Set<String> TUNING =
      Set.of(
          "backlog",
          "bind-process",
          "capture",
          "contimeout",
          "email-alert",
          "errorfile",
          "errorfiles",
          "external-check",
          "fullconn",
          "hash-type",
          "http-reuse",
          "load-server-state-from-file",
          "log-tag",
          "monitor",
          "stick-table");

  private static final Set<String> TUNING_OPTIONS =
      Set.of(
          "abortonclose",
          "allbackups",
          "clitcpka",
          "contstats",
          "dontlog-normal",
          "http-keep-alive",
          "http-server-close",
          "httpclose",
          "log-health-checks",
          "log-separate-errors",
          "logasap",
          "nolinger",
          "prefer-last-server",
          "socket-stats",
          "splice-auto",
          "splice-request",
          "splice-response",
          "srvtcpka",
          "tcp-smart-accept",
          "tcp-smart-connect",
          "tcpka");

  private static final Set<String> BIND_FLAGS = Set.of("tfo", "defer-accept", "transparent");
  private static final Set<String> BIND_VALUES =
      Set.of("name", "id", "backlog", "maxconn", "mss", "nice", "process", "thread", "tcp-ut");

  private final PoolDraft draft = new PoolDraft();
  private final HaproxySettings front;
  private final HaproxySettings back;
  private final Optional<Directive> http;

  private HaproxyPool(HaproxyProxy front, HaproxyProxy back) {
    this.front = new HaproxySettings(front);
    this.back = new HaproxySettings(back);
    this.http =
        Stream.concat(this.front.get("mode").stream(), this.back.get("mode").stream())
            .filter(mode -> mode.word(1).equals("http"))
            .findFirst();
  }

  /**
   * @param isOwnDns whether this resolvers section bypasses the system's
   */
  static PoolDraft read(HaproxyProxy pool, Link link, Pool.Bind bind, Predicate<String> isOwnDns) {
    HaproxyPool reader = new HaproxyPool(link.front(), pool);
    reader.bind(link.front().section(), bind);
    reader.routing(link);
    Stream.concat(reader.front.lines().stream(), reader.back.lines().stream())
        .distinct()
        .forEach(reader::line);
    reader.mode();
    reader.balance();
    reader.idle(pool.line());
    reader.front.get("maxconn").ifPresent(it -> reader.draft.connections(it.line(), it.word(1)));
    HaproxyCheck.read(
        pool.line(),
        reader.back,
        HaproxyServer.read(pool, reader.back, isOwnDns, reader.draft),
        reader.draft);
    return reader.draft;
  }

  private void bind(Directive section, Pool.Bind bind) {
    // Before HAProxy 1.6 the address could follow the section's name.
    Directive line =
        section.all("bind").stream()
            .filter(each -> each.line() == bind.line())
            .findFirst()
            .orElseGet(() -> new Directive(section.line(), section.from(1), List.of()));
    if (line.word(1).matches(".*:[0-9]+-[0-9]+(?:,.*)?")) {
      draft.refuse(line.line(), "this is a range of ports, and a pool has one");
    }
    draft.dualStack = bind.host().equals("::") && !line.words().contains("v6only");
    for (int at = 2; at < line.words().size(); at++) {
      String option = line.word(at);
      if (BIND_FLAGS.contains(option) || BIND_VALUES.contains(option)) {
        draft.skip(line.line(), "bind " + option + ": " + PoolDraft.NO_SUCH);
        at += BIND_VALUES.contains(option) ? 1 : 0;
      } else if (!option.equals("v4v6") && !option.equals("v6only")) {
        draft.refuse(line.line(), bindObstacle(line));
      }
    }
  }

  private static String bindObstacle(Directive line) {
    if (line.words().contains("ssl")) {
      return PoolDraft.TLS_IN;
    }
    if (line.words().contains("accept-proxy")) {
      return "accept-proxy: " + PoolDraft.PROXY_IN;
    }
    return line.words().contains("interface")
        ? "interface: a pool's bind is limited by its address alone"
        : "an option of bind: " + PoolDraft.UNREAD;
  }

  /** Only rules on the port are followed: those on the address may make holes in a wildcard. */
  private void routing(Link link) {
    List<Directive> rules = front.all("use_backend");
    boolean byAddress =
        front.all("use_backend", "acl").stream()
            .flatMap(line -> line.from(2).stream())
            .anyMatch(HaproxyConditions.ADDRESS::contains);
    if (!rules.isEmpty() && (!link.settled() || byAddress)) {
      draft.refuse(rules.get(0).line(), "use_backend: " + PoolDraft.ROUTED);
    }
  }

  private void line(Directive line) {
    String keyword = line.keyword();
    int at = line.line();
    switch (keyword) {
      case "mode" -> {
        if (!line.word(1).matches("tcp|http")) {
          draft.refuse(at, "this mode is neither tcp nor http");
        }
      }
      case "option" -> option(at, line.word(1));
      case "timeout" -> timeout(at, line.word(1));
      case "log", "log-format" -> draft.skip(at, keyword + ": " + Remarks.LOGS);
      case "retries", "retry-on" -> draft.skip(at, keyword + ": " + Remarks.RETRIES);
      case "stick", "cookie" -> draft.unsafe(at, keyword + ": " + PoolDraft.PINS);
      case "use-server" -> draft.refuse(at, keyword + ": " + PoolDraft.ROUTED);
      case "source" -> draft.refuse(at, "source: the servers would see another address");
      case "tcp-request", "tcp-response" -> {
        if (line.word(1).equals("inspect-delay") || line.word(2).equals("accept")) {
          draft.skip(at, keyword + ": this one refuses nobody");
        } else {
          draft.refuse(at, keyword + ": " + PoolDraft.FILTERED);
        }
      }
      case "http-request", "http-response", "http-after-response", "redirect", "compression" ->
          draft.refuse(at, keyword + ": it filters or changes HTTP, which joingate does not read");
      case "stats", "monitor-uri" -> {
        if (http.isPresent()) {
          draft.unsafe(at, keyword + ": that page is gone, and its path now goes to the servers");
        }
      }
      case ".if", ".elif", ".else", ".endif" -> draft.refuse(at, ".if is not evaluated");
      default -> {
        if (TUNING.contains(keyword)) {
          draft.skip(at, keyword + ": joingate has no such setting");
        } else if (!READ.contains(keyword)) {
          draft.refuse(at, PoolDraft.UNREAD);
        }
      }
    }
  }

  private void option(int at, String name) {
    String both = "option " + name;
    switch (name) {
      case "tcplog", "httplog", "dontlognull" -> draft.skip(at, both + ": " + Remarks.LOGS);
      case "redispatch" -> draft.skip(at, both + ": " + Remarks.RETRIES);
      case "forwardfor", "forwarded", "originalto" -> {
        // HAProxy itself ignores these in mode tcp.
        if (http.isPresent()) {
          draft.refuse(
              at,
              both
                  + ": the servers would lose that header, and clients could forge it; to tell them"
                  + " the client's address, have them read the PROXY protocol and use send-proxy");
        }
      }
      default -> {
        if (TUNING_OPTIONS.contains(name)) {
          draft.skip(at, "option: joingate has no such setting");
        } else if (!HaproxySettings.isCheck(name)) {
          draft.refuse(at, "option: " + PoolDraft.UNREAD);
        }
      }
    }
  }

  private void timeout(int at, String name) {
    if (name.equals("connect")) {
      draft.skip(at, "timeout connect: " + Remarks.RETRIES);
    } else if (!name.matches("client|server|tunnel|check")) {
      draft.skip(at, "timeout: joingate has no such setting");
    }
  }

  private void mode() {
    http.ifPresent(
        line ->
            draft.unsafe(
                line.line(),
                "mode http: it only forwarded, so it is now plain TCP; connections are balanced in"
                    + " place of requests, malformed requests reach the servers, and with none up"
                    + " a client gets no 503 page"));
  }

  private void balance() {
    back.get("balance")
        .ifPresent(
            line -> {
              String way = line.word(1);
              if (way.equals("leastconn")) {
                draft.balance = Listener.Balance.FEWEST_CONNECTIONS;
              } else if (way.matches("first|random.*")) {
                draft.assume(line.line(), "balance: the servers now take turns");
              } else if (!way.matches("roundrobin|static-rr")) {
                draft.unsafe(
                    line.line(),
                    (way.equals("source") ? "balance source: " : "balance by hash: ")
                        + PoolDraft.PINS);
              }
            });
  }

  /** A tunnel's timeout replaces the other two, of which the shorter ends a quiet connection. */
  private void idle(int poolLine) {
    Duration never = Duration.ofDays(365);
    Optional<Directive> line =
        back.get("timeout tunnel")
            .or(
                () ->
                    Stream.of(front.get("timeout client"), back.get("timeout server"))
                        .flatMap(Optional::stream)
                        .min(Comparator.comparing(it -> span(it, never).orElse(never))));
    if (line.isPresent()) {
      draft.idleTimeout(line.get().line(), span(line.get(), never));
    } else {
      draft.assume(poolLine, "it had no idle timeout, and now has the default idle-timeout");
    }
  }

  private static Optional<Duration> span(Directive timeout, Duration forZero) {
    return Spans.haproxy(timeout.word(timeout.words().size() - 1))
        .map(span -> span.isZero() ? forZero : span);
  }
}

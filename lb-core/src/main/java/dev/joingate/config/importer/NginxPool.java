package dev.joingate.config.importer;

import dev.joingate.config.Listener;
import dev.joingate.config.TcpPool;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads a server block and its upstream as a plain pool. A directive that is not known to be
 * harmless keeps the pool from being converted.
 */
final class NginxPool {
  /** Of no effect without a directive that is judged by itself. */
  private static final String DEPENDENT =
      "ssl_.*|proxy_ssl_.*|allow|set_real_ip_from|limit_conn_.*|geo|match|split_clients";

  private static final String TUNING =
      "zone|tcp_nodelay|resolver_timeout|health_check_timeout|open_log_file_cache"
          + "|proxy_(?:buffer_size|socket_keepalive|half_close|responses|requests|protocol_timeout)"
          + "|preread_(?:timeout|buffer_size)|(?:map|variables)_hash_(?:bucket|max)_size";

  private static final String LISTEN_TUNING =
      "reuseport|backlog|so_keepalive|bind|rcvbuf|sndbuf|fastopen|deferred|default_server";

  private final PoolDraft draft = new PoolDraft();
  private final List<Directive> shared;
  private boolean checked;

  private NginxPool(List<Directive> shared) {
    this.shared = shared;
  }

  /**
   * @param upstream empty if {@code proxy_pass} names an address
   * @param shared what every server block inherits
   * @param doubts includes in the stream block, and rules outside it that they may have brought in
   */
  static PoolDraft read(
      List<Pool.Member> members,
      List<Directive> upstream,
      Directive server,
      Pool.Bind bind,
      List<Directive> shared,
      List<Directive> doubts) {
    NginxPool reader = new NginxPool(shared);
    PoolDraft draft = reader.draft;
    reader.servers(members, upstream);
    server.all("listen").stream()
        .filter(line -> line.line() == bind.line() && !NginxReader.isDatagram(line))
        .forEach(reader::listen);
    Set<String> own = new HashSet<>();
    server.block().forEach(line -> own.add(line.keyword()));
    Stream.of(
            shared.stream().filter(line -> !own.contains(line.keyword())),
            server.block().stream(),
            upstream.stream())
        .flatMap(lines -> lines)
        .forEach(reader::directive);
    boolean includes = doubts.stream().anyMatch(line -> line.keyword().equals("include"));
    for (Directive line : includes ? doubts : List.<Directive>of()) {
      if (line.keyword().equals("include")) {
        draft.unsafe(line.line(), "include: see that those files hold no rule for every server");
      } else {
        draft.refuse(line.line(), line.keyword() + ": an include may apply this to every server");
      }
    }
    if (!reader.checked) {
      draft.assume(server.line(), Remarks.UNCHECKED);
    }
    return draft;
  }

  private void servers(List<Pool.Member> members, List<Directive> upstream) {
    List<Directive> lines = upstream.stream().filter(it -> it.keyword().equals("server")).toList();
    if (lines.isEmpty()) {
      draft.servers.addAll(members);
    }
    Set<String> weights = new HashSet<>();
    for (int at = 0; at < lines.size(); at++) {
      Directive line = lines.get(at);
      List<String> options = line.from(2);
      if (options.contains("backup") || options.contains("down")) {
        draft.leaveOut(line.line(), options.contains("backup") ? "backup" : "down");
        continue;
      }
      draft.servers.add(members.get(at));
      String weight = "weight=1";
      for (String option : options) {
        String name = option.split("=", 2)[0];
        if (name.equals("weight")) {
          weight = option;
        } else if (name.matches("max_fails|fail_timeout|max_conns|slow_start")) {
          draft.skip(line.line(), name + ": " + PoolDraft.NO_SUCH);
        } else if (!name.matches("resolve|service")) {
          draft.refuse(line.line(), "an option of a server: " + PoolDraft.UNREAD);
        }
      }
      if (weights.add(weight) && weights.size() == 2) {
        draft.weights(line.line());
      }
    }
  }

  private void listen(Directive line) {
    if (line.word(1).matches("(?:.*:)?[0-9]+-[0-9]+")) {
      draft.refuse(line.line(), "this is a range of ports, and a pool has one");
    }
    for (String option : line.from(2)) {
      String name = option.split("=", 2)[0];
      switch (name) {
        case "ssl" -> draft.refuse(line.line(), PoolDraft.TLS_IN);
        case "proxy_protocol" -> draft.refuse(line.line(), name + ": " + PoolDraft.PROXY_IN);
        case "ipv6only" -> draft.dualStack = option.equals("ipv6only=off");
        default -> {
          if (name.matches(LISTEN_TUNING)) {
            draft.skip(line.line(), "listen " + name + ": " + PoolDraft.NO_SUCH);
          } else {
            draft.refuse(line.line(), "an option of listen: " + PoolDraft.UNREAD);
          }
        }
      }
    }
  }

  private void directive(Directive line) {
    String keyword = line.keyword();
    int at = line.line();
    switch (keyword) {
      case "server", "listen" -> {}
      case "proxy_pass" -> {
        if (line.word(1).contains("$")) {
          draft.refuse(at, "proxy_pass by a variable: " + PoolDraft.ROUTED);
        }
      }
      case "server_name" -> draft.refuse(at, keyword + ": " + PoolDraft.ROUTED);
      case "deny" -> draft.refuse(at, keyword + ": " + PoolDraft.FILTERED);
      case "include" -> draft.refuse(at, "include: the files that it names are not read");
      case "proxy_bind" -> draft.refuse(at, "proxy_bind: the servers would see another address");
      case "proxy_ssl" -> {
        if (!line.word(1).equalsIgnoreCase("off")) {
          draft.refuse(at, keyword + ": " + PoolDraft.TLS_OUT);
        }
      }
      case "proxy_protocol" -> {
        if (line.word(1).equalsIgnoreCase("on")) {
          draft.sendProxy = TcpPool.SendProxy.V1;
        } else if (!line.word(1).equalsIgnoreCase("off")) {
          draft.refuse(at, keyword + ": " + PoolDraft.UNREAD);
        }
      }
      case "proxy_timeout" -> draft.idleTimeout(at, Spans.nginx(line.word(1)));
      case "least_conn" -> draft.balance = Listener.Balance.FEWEST_CONNECTIONS;
      case "random", "least_time" -> draft.assume(at, keyword + ": the servers now take turns");
      case "hash", "ip_hash" -> draft.unsafe(at, keyword + ": " + PoolDraft.PINS);
      case "limit_conn" -> limit(line);
      case "health_check" -> check(line);
      case "resolver" -> {
        if (draft.servers.stream().anyMatch(Pool.Member::isNamed)) {
          draft.unsafe(at, "resolver: that nameserver is not asked; " + Remarks.RESOLVER);
        }
      }
      case "access_log", "error_log", "log_format" -> draft.skip(at, keyword + ": " + Remarks.LOGS);
      case "proxy_connect_timeout",
          "proxy_next_upstream",
          "proxy_next_upstream_tries",
          "proxy_next_upstream_timeout" ->
          draft.skip(at, keyword + ": " + Remarks.RETRIES);
      default -> {
        if (keyword.matches(TUNING)) {
          draft.skip(at, keyword + ": joingate has no such setting");
        } else if (!keyword.matches(DEPENDENT)) {
          draft.refuse(at, PoolDraft.UNREAD);
        }
      }
    }
  }

  private void limit(Directive line) {
    boolean bySource =
        shared.stream()
            .filter(zone -> zone.keyword().equals("limit_conn_zone"))
            .filter(zone -> zone.word(2).startsWith("zone=" + line.word(1) + ":"))
            .anyMatch(zone -> zone.word(1).matches("\\$(?:binary_)?remote_addr"));
    if (bySource) {
      draft.perSource(line.line(), line.word(2));
    } else {
      draft.unsafe(line.line(), "limit_conn: its key is not the client's address; see limits");
    }
  }

  private void check(Directive line) {
    checked = true;
    for (String option : line.from(1)) {
      String value = option.substring(option.indexOf('=') + 1);
      switch (option.split("=", 2)[0]) {
        case "port" -> draft.checkPort(line.line(), value);
        case "interval" -> draft.checkInterval(line.line(), Spans.nginx(value));
        case "match" ->
            draft.unsafe(line.line(), "match: a pool has no such check, so it is now a connect");
        default -> draft.skip(line.line(), "an option of health_check: " + PoolDraft.NO_SUCH);
      }
    }
  }
}

package dev.joingate.config.importer;

import dev.joingate.config.TcpPool;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** A plain pool's server, with the options of its own line and of {@code default-server}. */
record HaproxyServer(Pool.Member member, Map<String, HaproxyServer.Option> options) {
  private static final Set<String> FLAGS =
      Set.of(
          "check",
          "check-ssl",
          "check-send-proxy",
          "agent-check",
          "backup",
          "disabled",
          "ssl",
          "send-proxy",
          "send-proxy-v2",
          "tfo");

  /** These do not change what the server is sent. */
  private static final Set<String> TUNING =
      Set.of(
          "fastinter",
          "downinter",
          "rise",
          "fall",
          "maxconn",
          "maxqueue",
          "slowstart",
          "init-addr",
          "on-marked-down",
          "on-marked-up",
          "on-error",
          "observe",
          "error-limit",
          "track",
          "agent-check",
          "check-send-proxy",
          "resolve-prefer",
          "resolve-net",
          "tfo");

  /** Stands for every option that is not known, since such a word may be a password. */
  private static final String UNKNOWN = "";

  /** The line is that of the {@code default-server} that gave it, if one did. */
  record Option(int line, String value) {}

  Optional<Option> option(String name) {
    return Optional.ofNullable(options.get(name));
  }

  boolean has(String name) {
    return options.containsKey(name);
  }

  String value(String name, String otherwise) {
    return option(name).map(Option::value).orElse(otherwise);
  }

  /** Fills in the draft's servers and PROXY header, and returns the servers that took traffic. */
  static List<HaproxyServer> read(
      HaproxyProxy pool, HaproxySettings settings, Predicate<String> isOwnDns, PoolDraft draft) {
    List<HaproxyServer> active = new ArrayList<>();
    Map<String, Option> usual = new LinkedHashMap<>();
    int count = 0;
    for (Directive line : settings.all("default-server", "server", "server-template")) {
      if (line.keyword().equals("default-server")) {
        collect(line, 1, usual);
      } else if (line.line() >= pool.line()) { // One in the defaults is no member.
        Map<String, Option> options = new LinkedHashMap<>(usual);
        collect(line, line.keyword().equals("server") ? 3 : 4, options);
        HaproxyServer server = new HaproxyServer(pool.members().get(count++), options);
        Optional<String> idle = server.whyIdle();
        if (idle.isPresent()) {
          draft.leaveOut(line.line(), idle.get());
        } else {
          server.review(isOwnDns, draft);
          active.add(server);
          draft.servers.add(server.member());
        }
      }
    }
    differing(active, server -> server.value("weight", "1")).ifPresent(draft::weights);
    differing(active, HaproxyServer::sendProxy)
        .ifPresent(line -> draft.refuse(line, "send-proxy: its servers do not all get one header"));
    active.stream().findFirst().ifPresent(first -> draft.sendProxy = first.sendProxy());
    return active;
  }

  /** The line of the first server that is unlike those above it. */
  static <T> Optional<Integer> differing(
      List<HaproxyServer> servers, Function<HaproxyServer, T> trait) {
    return servers.stream()
        .filter(server -> !trait.apply(server).equals(trait.apply(servers.get(0))))
        .findFirst()
        .map(server -> server.member().line());
  }

  private static void collect(Directive line, int first, Map<String, Option> options) {
    for (int at = first; at < line.words().size(); at++) {
      String name = line.word(at);
      if (HaproxyReview.VALUED_OPTIONS.contains(name)) {
        options.put(name, new Option(line.line(), line.word(++at)));
      } else if (FLAGS.contains(name)) {
        options.put(name, new Option(line.line(), ""));
      } else if (name.equals("enabled")) {
        options.remove("disabled");
      } else if (name.startsWith("no-") && FLAGS.contains(name.substring(3))) {
        options.remove(name.substring(3));
      } else {
        options.put(UNKNOWN, new Option(line.line(), ""));
      }
    }
  }

  private Optional<String> whyIdle() {
    if (has("backup") || has("disabled")) {
      return Optional.of(has("backup") ? "backup" : "disabled");
    }
    return value("weight", "1").equals("0") ? Optional.of("weight 0") : Optional.empty();
  }

  private TcpPool.SendProxy sendProxy() {
    if (has("send-proxy-v2")) {
      return TcpPool.SendProxy.V2;
    }
    return has("send-proxy") ? TcpPool.SendProxy.V1 : TcpPool.SendProxy.NONE;
  }

  private void review(Predicate<String> isOwnDns, PoolDraft draft) {
    option("ssl").ifPresent(it -> draft.refuse(it.line(), "ssl: " + PoolDraft.TLS_OUT));
    option("source")
        .ifPresent(it -> draft.refuse(it.line(), "source: the servers would see another address"));
    option(UNKNOWN)
        .ifPresent(it -> draft.refuse(it.line(), "an option of a server: " + PoolDraft.UNREAD));
    option("resolvers")
        .filter(it -> member.isNamed() && isOwnDns.test(it.value()))
        .ifPresent(
            it ->
                draft.unsafe(
                    it.line(), "resolvers: that nameserver is not asked; " + Remarks.RESOLVER));
    Map<Integer, String> dropped = new LinkedHashMap<>();
    options.forEach(
        (name, option) -> {
          if (TUNING.contains(name)) {
            dropped.merge(option.line(), name, (some, next) -> some + ", " + next);
          }
        });
    dropped.forEach((line, names) -> draft.skip(line, names + ": " + PoolDraft.NO_SUCH));
  }
}

package dev.joingate.config.importer;

import dev.joingate.config.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Finds the pools in an nginx {@code stream} block, or in a file that is included in one. */
final class NginxReader {
  private final List<Note> notes = new ArrayList<>();
  private final List<Directive> upstreams = new ArrayList<>();
  private final List<Directive> shared = new ArrayList<>();
  private final Map<String, List<Link>> links = new LinkedHashMap<>();
  private final Set<String> hints = new LinkedHashSet<>();
  private final List<Directive> servers = new ArrayList<>();

  private final List<Balancer.OtherListener> otherListeners = new ArrayList<>();

  /** Includes in the stream block, and rules outside it, where {@code nginx -T} puts theirs. */
  private final List<Directive> doubts = new ArrayList<>();

  /** Each map block, by its variable. */
  private final Map<String, Directive> maps = new HashMap<>();

  private final Source source;
  private long steps;

  private record Link(Directive server, int line, List<Pool.Bind> binds) {}

  private NginxReader(Source source) {
    this.source = source;
  }

  static Balancer read(Source source) {
    NginxReader reader = new NginxReader(source);
    Directive file = NginxLexer.parse(source);
    reader.sort(file, file.all("stream").isEmpty());
    long count = 0;
    for (Directive server : reader.servers) {
      count += reader.link(server);
      Balancer.checkLinks(source, count);
    }
    return new Balancer(
        "nginx",
        reader.pools(),
        reader.otherListeners,
        reader.notes,
        String.join("", reader.hints));
  }

  private void sort(Directive parent, boolean inStream) {
    for (Directive directive : parent.block()) {
      int line = directive.line();
      switch (directive.keyword()) {
        case "stream" -> sort(directive, true);
        case "upstream" -> upstreams.add(directive);
        case "server" -> servers.add(directive);
        case "map" -> {
          maps.put(NginxRules.plain(directive.word(2)), directive);
          notes.add(Note.skipped(line, "a map block"));
        }
        case "http" -> {
          notes.add(Note.skipped(line, "the http block: keep nginx for what it serves"));
          directive.all("server").forEach(this::webServer);
          hints.add(" An http block is not read.");
          if (!directive.all("include").isEmpty()) {
            unread("whatever the http block includes");
          }
        }
        case "include" -> {
          notes.add(Note.skipped(line, "include: the files that it names are not read"));
          hints.add(" Includes are not followed: try `nginx -T | joingate import -`.");
          if (inStream) {
            doubts.add(directive);
            unread("whatever else the include on line " + line + " serves");
          }
        }
        case "mail" -> {
          notes.add(Note.skipped(line, "the mail block: keep nginx for what it serves"));
          unread("the mail block");
        }
        case "events",
            "user",
            "pid",
            "load_module",
            "worker_processes",
            "worker_rlimit_nofile",
            "error_log" ->
            notes.add(Note.skipped(line, directive.keyword() + ": it tunes nginx's process"));
        default -> {
          if (inStream) {
            shared.add(directive);
          } else {
            notes.add(Note.skipped(line, Remarks.UNKNOWN));
            if (directive.keyword().matches("deny|proxy_protocol|proxy_ssl|proxy_bind")) {
              doubts.add(directive);
            }
          }
        }
      }
    }
  }

  private void unread(String title) {
    otherListeners.add(new Balancer.OtherListener(title, List.of()));
  }

  /** Ties a server block to the pools that it may pass to, and counts the ties. */
  private long link(Directive server) {
    List<Directive> passes = server.all("proxy_pass");
    List<Pool.Bind> binds = binds(server);
    if (passes.isEmpty() || binds.isEmpty()) {
      notes.add(Note.skipped(server.line(), "a server that passes no TCP port on"));
      webServer(server);
      return 0;
    }
    for (Directive listen : server.all("listen")) {
      if (isDatagram(listen)) {
        notes.add(Note.skipped(listen.line(), "a UDP port"));
        unread("the UDP port on line " + listen.line());
      }
    }
    Directive pass = passes.get(0);
    NginxRules rules = new NginxRules(pass.word(1), maps);
    steps += rules.steps(binds);
    Balancer.checkSteps(source, steps);
    long count = 0;
    for (Map.Entry<String, List<Pool.Bind>> way : rules.split(binds).entrySet()) {
      links
          .computeIfAbsent(way.getKey(), key -> new ArrayList<>())
          .add(new Link(server, pass.line(), way.getValue()));
      count += way.getValue().size();
    }
    return count;
  }

  /** A server that answers by itself holds its ports, and may be what says that nginx is alive. */
  private void webServer(Directive server) {
    List<Pool.Bind> binds = binds(server);
    otherListeners.add(new Balancer.OtherListener("the server on line " + server.line(), binds));
    List<Directive> answers = new ArrayList<>(server.all("return"));
    for (Directive location : server.all("location")) {
      if (location
          .word(location.words().size() - 1)
          .matches("(?i)/|.*(?:health|live|ready|ping|status).*")) {
        answers.addAll(location.all("return"));
      }
    }
    answers.stream()
        .filter(answer -> !answer.word(1).matches("[13-5][0-9]{2}|https?:.*|\\$scheme.*"))
        .findFirst()
        .ifPresent(answer -> notes.add(Remarks.health(answer.line(), "a health monitor", binds)));
  }

  private static List<Pool.Bind> binds(Directive server) {
    List<Pool.Bind> binds = new ArrayList<>();
    for (Directive listen : server.all("listen")) {
      if (!isDatagram(listen)) {
        Endpoint endpoint = listenAddress(listen.word(1));
        endpoint
            .listenPorts(Set.of())
            .forEach(port -> binds.add(new Pool.Bind(listen.line(), endpoint.host(), port)));
      }
    }
    return binds;
  }

  static boolean isDatagram(Directive listen) {
    return listen.from(2).contains("udp") || listen.from(2).contains("quic");
  }

  private static Endpoint listenAddress(String word) {
    return word.matches("[0-9-]+") ? new Endpoint("", word) : Endpoint.parse(word);
  }

  private List<Pool> pools() {
    List<Pool> pools = new ArrayList<>();
    for (Directive upstream : upstreams) {
      List<Pool.Member> members = new ArrayList<>();
      for (Directive server : upstream.all("server")) {
        // With service=, nginx asks for the SRV records under that name.
        boolean service = server.from(2).stream().anyMatch(word -> word.startsWith("service="));
        members.add(member(server.line(), (service ? "_service._tcp." : "") + server.word(1)));
        if (server.from(2).stream().anyMatch(word -> word.matches("[^=]*:[0-9]+"))) {
          throw source.problem(
              server.line(),
              "this server has a second address",
              "End each server with a semicolon.");
        }
      }
      List<Link> ways = Objects.requireNonNullElse(links.remove(upstream.word(1)), List.of());
      if (members.isEmpty()) {
        notes.add(
            Note.skipped(
                upstream.line(),
                "upstream " + Spelling.quoted(upstream.word(1)) + " has no servers"));
      } else {
        pools.add(pool(upstream.word(1), upstream.line(), members, upstream.block(), ways));
      }
    }
    // What names no upstream is itself an address.
    links.forEach(
        (target, ways) -> {
          int line = ways.get(0).line();
          pools.add(pool(target, line, List.of(member(line, target)), List.of(), ways));
        });
    return pools;
  }

  /** Unlike HAProxy, nginx never takes a missing port from the client's connection. */
  private static Pool.Member member(int line, String address) {
    Endpoint endpoint = Endpoint.parse(address);
    return new Pool.Member(
        line, "", endpoint.isRelative() ? new Endpoint(endpoint.host(), "0") : endpoint);
  }

  private Pool.Front front(List<Pool.Member> members, List<Directive> upstream, Link way) {
    return new Pool.Front(
        "",
        way.binds(),
        bind -> NginxPool.read(members, upstream, way.server(), bind, shared, doubts));
  }

  private Pool pool(
      String name, int line, List<Pool.Member> members, List<Directive> own, List<Link> ways) {
    return new Pool(
        name,
        line,
        true,
        members,
        ways.stream().map(way -> front(members, own, way)).toList(),
        () ->
            NginxReview.of(
                line,
                members.stream().anyMatch(Pool.Member::isNamed),
                own,
                ways.stream().map(Link::server).toList(),
                shared));
  }
}

package dev.joingate.config.importer;

import dev.joingate.config.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds an haproxy.cfg's pools, and the front ends and defaults of each. */
final class HaproxyReader {
  private final Source source;
  private final List<Note> notes = new ArrayList<>();
  private final List<Proxy> proxies = new ArrayList<>();

  /** A frontend, backend or listen section. */
  private record Proxy(Directive section, List<Directive> defaults, List<Pool.Bind> binds) {
    boolean enabled() {
      return section.all("disabled").isEmpty();
    }
  }

  private record Link(Proxy front, boolean conditional) {}

  private HaproxyReader(Source source) {
    this.source = source;
  }

  static Balancer read(Source source) {
    HaproxyReader reader = new HaproxyReader(source);
    reader.sort(HaproxyLexer.sections(source));
    return new Balancer("HAProxy", reader.pools(), reader.notes, "");
  }

  private void sort(List<Directive> sections) {
    Map<String, List<Directive>> named = new HashMap<>();
    List<Directive> latest = List.of();
    for (Directive section : sections) {
      int from = section.words().indexOf("from");
      List<Directive> parent = from < 0 ? null : named.get(section.word(from + 1));
      switch (section.keyword()) {
        case "defaults" -> {
          latest =
              Stream.concat(Stream.of(section), parent == null ? Stream.empty() : parent.stream())
                  .limit(16)
                  .toList();
          named.put(section.word(1), latest);
        }
        case "frontend", "backend", "listen" ->
            proxies.add(new Proxy(section, parent == null ? latest : parent, binds(section)));
        case "global" ->
            notes.add(
                Note.skipped(section.line(), "the global section: it tunes HAProxy's process"));
        default -> notes.add(Note.skipped(section.line(), "the " + section.keyword() + " section"));
      }
      for (Directive condition : section.all(".if")) {
        notes.add(Note.unsafe(condition.line(), ".if is not evaluated: every branch was read"));
      }
    }
  }

  private List<Pool> pools() {
    Set<String> backends = new HashSet<>();
    proxies.stream()
        .filter(proxy -> !proxy.section().keyword().equals("frontend"))
        .forEach(proxy -> backends.add(proxy.section().word(1)));
    Map<String, List<Link>> links = links(backends);
    List<Pool> pools = new ArrayList<>();
    long count = 0;
    for (Proxy proxy : proxies) {
      Directive section = proxy.section();
      List<Pool.Member> members = members(section);
      if (members.isEmpty()) {
        if (!section.keyword().equals("frontend")) {
          notes.add(Note.skipped(section.line(), title(section) + " has no servers"));
        }
        continue;
      }
      List<Link> ways = new ArrayList<>(links.getOrDefault(section.word(1), List.of()));
      ways.add(0, new Link(proxy, false));
      count += ways.stream().mapToLong(way -> 1 + way.front().binds().size()).sum();
      Balancer.checkLinks(source, count);
      List<Pool.Front> fronts =
          ways.stream().map(way -> new Pool.Front(way.front().binds(), way.conditional())).toList();
      pools.add(
          new Pool(
              section.word(1),
              section.line(),
              proxy.enabled(),
              members,
              fronts,
              () -> review(proxy, ways)));
    }
    return pools;
  }

  /** The front ends of each backend, by its name. */
  private Map<String, List<Link>> links(Set<String> backends) {
    Map<String, List<Link>> links = new HashMap<>();
    Map<Integer, List<Directive>> inherited = new HashMap<>();
    for (Proxy proxy : proxies) {
      Directive section = proxy.section();
      List<Directive> rules = section.all("use_backend");
      List<Directive> fallback = section.all("default_backend");
      for (Directive defaults : proxy.defaults()) {
        if (fallback.isEmpty() && section.keyword().equals("frontend")) {
          fallback =
              inherited.computeIfAbsent(defaults.line(), line -> defaults.all("default_backend"));
        }
      }
      Set<String> targets = new LinkedHashSet<>();
      rules.forEach(rule -> targets.add(rule.word(1)));
      if (!fallback.isEmpty()) {
        targets.add(fallback.get(fallback.size() - 1).word(1));
      }
      boolean shared = targets.size() > 1;
      targets.retainAll(backends);
      if (!proxy.enabled()) {
        targets.clear();
      }
      targets.forEach(
          name ->
              links.computeIfAbsent(name, key -> new ArrayList<>()).add(new Link(proxy, shared)));
      if (targets.isEmpty() && section.keyword().equals("frontend")) {
        notes.add(
            Note.skipped(
                section.line(), title(section) + " is disabled, or names no backend of this file"));
      }
    }
    return links;
  }

  private static List<Note> review(Proxy pool, List<Link> ways) {
    List<Directive> own = new ArrayList<>();
    List<Directive> inherited = new ArrayList<>();
    Set<Integer> seen = new HashSet<>();
    for (Link way : ways) {
      own.addAll(way.front().section().block());
      way.front().defaults().stream()
          .filter(defaults -> seen.add(defaults.line()))
          .forEach(defaults -> inherited.addAll(defaults.block()));
    }
    return HaproxyReview.of(pool.section().line(), own, inherited);
  }

  private static List<Pool.Member> members(Directive section) {
    List<Pool.Member> members = new ArrayList<>();
    for (Directive line : section.block()) {
      if (line.keyword().equals("server")) {
        members.add(new Pool.Member(line.line(), line.word(1), Endpoint.parse(line.word(2))));
      } else if (line.keyword().equals("server-template")) {
        members.add(new Pool.Member(line.line(), "", Endpoint.parse(line.word(3))));
      }
    }
    return members;
  }

  private static List<Pool.Bind> binds(Directive section) {
    List<Pool.Bind> binds = new ArrayList<>();
    // Before HAProxy 1.6 the address could follow the section's name.
    if (section.word(2).contains(":")) {
      add(binds, section.line(), section.word(2));
    }
    section.all("bind").forEach(bind -> add(binds, bind.line(), bind.word(1)));
    return binds;
  }

  private static void add(List<Pool.Bind> binds, int line, String addresses) {
    for (String address : addresses.replaceFirst(",$", "").split(",", -1)) {
      Endpoint endpoint = Endpoint.parse(address);
      endpoint.listenPorts().forEach(port -> binds.add(new Pool.Bind(line, endpoint.host(), port)));
    }
  }

  private static String title(Directive section) {
    return section.word(1).equals(HaproxyLexer.UNNAMED)
        ? "the text above the first section"
        : section.keyword() + " " + Spelling.quoted(section.word(1));
  }
}

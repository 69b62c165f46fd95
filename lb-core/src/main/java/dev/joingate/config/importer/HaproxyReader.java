package dev.joingate.config.importer;

import dev.joingate.config.importer.HaproxyLinks.Link;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds an haproxy.cfg's pools, and the lines that bear on each. */
final class HaproxyReader {
  private final Source source;
  private final List<Note> notes = new ArrayList<>();

  /** The resolvers sections that name no server but the system's. */
  private final Set<String> systemResolvers = new HashSet<>();

  /** The lines that stand in an {@code .elif} or {@code .else} branch. */
  private final Set<Integer> alternatives = new HashSet<>();

  private HaproxyReader(Source source) {
    this.source = source;
  }

  static Balancer read(Source source) {
    HaproxyReader reader = new HaproxyReader(source);
    List<Directive> sections = HaproxyLexer.sections(source);
    sections.forEach(reader::note);
    reader.branches(sections);
    List<HaproxyProxy> proxies = HaproxyProxy.among(sections);
    HaproxyLinks links = new HaproxyLinks(source, proxies, reader.notes);
    List<Balancer.OtherListener> others = new ArrayList<>(links.otherListeners());
    sections.stream()
        .filter(section -> section.keyword().equals("log-forward"))
        .forEach(section -> others.add(new Balancer.OtherListener("log-forward", List.of())));
    return new Balancer("HAProxy", reader.pools(proxies, links), others, reader.notes, "");
  }

  private void note(Directive section) {
    String keyword = section.keyword();
    if (keyword.equals("global")) {
      notes.add(Note.skipped(section.line(), "the global section: it tunes HAProxy's process"));
    } else if (!keyword.equals("defaults") && !HaproxyProxy.isProxy(section)) {
      notes.add(Note.skipped(section.line(), "the " + keyword + " section"));
    }
    if (keyword.equals("resolvers") && section.all("nameserver").isEmpty()) {
      systemResolvers.add(section.word(1));
    }
  }

  private void branches(List<Directive> sections) {
    int depth = 0;
    int alternativeAt = Integer.MAX_VALUE;
    for (Directive line : sections.stream().flatMap(each -> each.block().stream()).toList()) {
      switch (line.keyword()) {
        case ".if" -> {
          depth++;
          notes.add(Note.unsafe(line.line(), ".if is not evaluated: every branch was read"));
        }
        case ".elif", ".else" -> alternativeAt = Math.min(alternativeAt, depth);
        case ".endif" -> {
          depth--;
          alternativeAt = depth < alternativeAt ? Integer.MAX_VALUE : alternativeAt;
        }
        default -> {
          if (alternativeAt <= depth) {
            alternatives.add(line.line());
          }
        }
      }
    }
  }

  private List<Pool> pools(List<HaproxyProxy> proxies, HaproxyLinks links) {
    List<Pool> pools = new ArrayList<>();
    long count = 0;
    for (HaproxyProxy proxy : proxies) {
      if (proxy.members().isEmpty()) {
        continue;
      }
      List<Link> ways = links.to(proxy);
      count += ways.stream().mapToLong(way -> 1 + way.binds().size()).sum();
      Balancer.checkLinks(source, count);
      pools.add(
          new Pool(
              proxy.name(),
              proxy.line(),
              proxy.enabled(),
              proxy.members(),
              ways.stream().map(way -> front(proxy, way)).toList(),
              () -> review(proxy, ways)));
    }
    return pools;
  }

  private Pool.Front front(HaproxyProxy pool, Link way) {
    return new Pool.Front(
        way.front().name(),
        way.binds(),
        bind -> HaproxyPool.read(pool, way, bind, name -> !systemResolvers.contains(name)));
  }

  private List<Note> review(HaproxyProxy pool, List<Link> ways) {
    refuseMixtures(pool);
    List<Directive> own = new ArrayList<>();
    List<Directive> inherited = new ArrayList<>();
    List<Note> found = new ArrayList<>();
    Set<Integer> seen = new HashSet<>();
    for (Link way : ways) {
      Set<Integer> bindLines = new HashSet<>();
      way.binds().forEach(bind -> bindLines.add(bind.line()));
      for (Directive line : way.front().section().block()) {
        if (way.settled() && isFollowed(line)) {
          found.add(Note.skipped(line.line(), line.keyword() + ": " + Remarks.FOLLOWED));
        } else if (!line.keyword().equals("bind") || bindLines.contains(line.line())) {
          own.add(line);
        }
      }
      way.front().defaults().stream()
          .filter(defaults -> seen.add(defaults.line()))
          .forEach(defaults -> inherited.addAll(defaults.block()));
    }
    boolean named = pool.members().stream().anyMatch(Pool.Member::isNamed);
    found.addAll(
        HaproxyReview.of(
            pool.line(),
            own,
            inherited,
            resolvers -> named && !systemResolvers.contains(resolvers)));
    return found;
  }

  private static boolean isFollowed(Directive line) {
    return line.keyword().equals("use_backend")
        || (line.keyword().equals("acl") && HaproxyRules.isPlace(line.word(2)));
  }

  /** Refuses a pool whose servers were never all in use for one thing. */
  private void refuseMixtures(HaproxyProxy pool) {
    boolean wholly = alternatives.contains(pool.section().block().get(0).line());
    for (Pool.Member member : pool.members()) {
      if (!wholly && alternatives.contains(member.line())) {
        throw source.problem(
            member.line(),
            "this server stands in one branch of an .if, which is not evaluated",
            "As in filling in a template, keep the branch that applies and remove the others.");
      }
    }
    List<Directive> rules = pool.section().all("use-server");
    if (!rules.isEmpty()
        && pool.members().stream().map(member -> member.endpoint().port()).distinct().count() > 1) {
      throw source.problem(
          rules.get(0).line(),
          "use-server shares this pool between servers on different ports",
          "Move the control plane's servers to a backend of their own.");
    }
  }
}

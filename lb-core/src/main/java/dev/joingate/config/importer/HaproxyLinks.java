package dev.joingate.config.importer;

import dev.joingate.config.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Ties each bind of an haproxy.cfg to the pools that its section's rules may choose there. */
final class HaproxyLinks {
  /** The target that is a section's own servers. No name holds a line end. */
  private static final String OWN = "\n";

  /**
   * The binds of one section that lead to a pool.
   *
   * @param settled whether the address and port alone lead there
   */
  record Link(HaproxyProxy front, List<Pool.Bind> binds, boolean settled) {}

  private final Source source;
  private final List<Note> notes;
  private final List<Balancer.OtherListener> otherListeners = new ArrayList<>();
  private final Map<String, HaproxyProxy> backends = new LinkedHashMap<>();

  /** The front ends of each backend, by its name. */
  private final Map<String, List<Link>> links = new HashMap<>();

  /** The binds that lead to a section's own servers, by its line. */
  private final Map<Integer, Link> ownLinks = new HashMap<>();

  private long steps;

  /** Adds to {@code notes} what it finds that leads to no pool. */
  HaproxyLinks(Source source, List<HaproxyProxy> proxies, List<Note> notes) {
    this.source = source;
    this.notes = notes;
    proxies.stream()
        .filter(proxy -> !proxy.isFrontend())
        .forEach(proxy -> backends.put(proxy.name(), proxy));
    proxies.forEach(this::link);
  }

  /** The section's own link comes first, whether or not it has binds. */
  List<Link> to(HaproxyProxy pool) {
    return Stream.concat(
            Stream.of(Objects.requireNonNull(ownLinks.get(pool.line()))),
            links.getOrDefault(pool.name(), List.of()).stream())
        .toList();
  }

  List<Balancer.OtherListener> otherListeners() {
    return otherListeners;
  }

  private void link(HaproxyProxy proxy) {
    spend(proxy.defaults().stream().mapToLong(each -> each.block().size()).sum());
    HaproxyRules rules =
        new HaproxyRules(
            proxy.all("acl"),
            proxy.section().all("use_backend"),
            fallback(proxy),
            backends.keySet());
    spend(rules.size());
    List<Pool.Bind> binds = binds(proxy.section(), rules.ports());
    spend(2 * rules.steps(binds));
    Map<String, List<Pool.Bind>> split = rules.split(binds);
    if (binds.isEmpty()) {
      rules.named().forEach(target -> split.put(target, List.of()));
    }
    boolean settled = !binds.isEmpty() && binds.stream().allMatch(rules::settles);
    ownLinks.put(proxy.line(), new Link(proxy, split.getOrDefault(OWN, List.of()), settled));
    boolean leads = split.remove(OWN) != null;
    if (proxy.enabled()) {
      for (Map.Entry<String, List<Pool.Bind>> way : split.entrySet()) {
        leads |= link(way.getKey(), new Link(proxy, way.getValue(), settled), split.size() > 1);
      }
    }
    if (!leads && proxy.members().isEmpty()) {
      withoutPool(proxy, binds, split.keySet());
    }
  }

  /** True if the target is a pool of this file. */
  private boolean link(String target, Link link, boolean amongOthers) {
    List<String> fitting = fitting(target);
    if (fitting.isEmpty() && (amongOthers || !link.front().members().isEmpty())) {
      otherListeners.add(
          new Balancer.OtherListener(
              HaproxyRules.isComputed(target)
                  ? "a backend that a rule computes"
                  : "backend " + Spelling.quoted(target),
              link.binds()));
    }
    boolean leads = false;
    for (String name : fitting) {
      links.computeIfAbsent(name, key -> new ArrayList<>()).add(link);
      HaproxyProxy backend = Objects.requireNonNull(backends.get(name));
      leads |= !backend.members().isEmpty();
      if (backend.members().isEmpty()) {
        noteHealth(backend.section().block(), link.binds());
        otherListeners.add(
            new Balancer.OtherListener(backend.title(), List.of(), isOwnPage(backend)));
      }
    }
    return leads;
  }

  private List<String> fitting(String target) {
    if (!HaproxyRules.isComputed(target)) {
      return backends.containsKey(target) ? List.of(target) : List.of();
    }
    spend(backends.size());
    String start = target.substring(0, target.indexOf('%'));
    String end = target.endsWith("]") ? "" : target.replaceFirst("^.*[\\]%][a-zA-Z]*+", "");
    return backends.keySet().stream()
        .filter(name -> name.startsWith(start) && name.endsWith(end))
        .toList();
  }

  private List<String> fallback(HaproxyProxy proxy) {
    Optional<String> given = proxy.defaultBackend();
    return proxy.members().isEmpty() || given.filter(backends::containsKey).isPresent()
        ? given.stream().toList()
        : List.of(OWN);
  }

  private void withoutPool(HaproxyProxy proxy, List<Pool.Bind> binds, Set<String> targets) {
    String why =
        proxy.isFrontend() ? " is disabled, or leads to no pool of this file" : " has no servers";
    boolean page =
        targets.isEmpty()
            ? isOwnPage(proxy)
            : targets.stream()
                .allMatch(
                    name ->
                        backends.containsKey(name)
                            && isOwnPage(Objects.requireNonNull(backends.get(name))));
    String instead = page ? ": joingate's own status page and metrics are on admin.bind" : "";
    notes.add(Note.skipped(proxy.line(), proxy.title() + why + instead));
    if (!proxy.enabled() || binds.isEmpty()) {
      return;
    }
    // On the usual ports, a front end whose backend is missing is most likely the control plane's.
    otherListeners.add(
        new Balancer.OtherListener(
            proxy.title(),
            binds.stream()
                .filter(bind -> targets.isEmpty() || !Route.isUsual(bind.port()))
                .toList(),
            page));
    noteHealth(
        Stream.concat(proxy.section().block().stream(), proxy.all("monitor-uri").stream()).toList(),
        binds);
  }

  /** Whether a section with no servers serves HAProxy's statistics, metrics or health. */
  private boolean isOwnPage(HaproxyProxy proxy) {
    List<Directive> lines = proxy.section().block();
    spend(lines.size());
    return lines.stream().noneMatch(line -> line.words().contains("redirect"))
        && lines.stream()
            .anyMatch(
                line ->
                    line.keyword().equals("stats")
                        || line.words().contains("prometheus-exporter")
                        || HaproxyReview.answersHealth(line));
  }

  private void noteHealth(List<Directive> lines, List<Pool.Bind> binds) {
    spend(lines.size());
    lines.stream()
        .filter(HaproxyReview::answersHealth)
        .findFirst()
        .ifPresent(
            line -> notes.add(Remarks.health(line.line(), HaproxyReview.healthName(line), binds)));
  }

  private List<Pool.Bind> binds(Directive section, Set<Integer> named) {
    List<Pool.Bind> binds = new ArrayList<>();
    // Before HAProxy 1.6 the address could follow the section's name.
    if (section.word(2).contains(":")) {
      add(binds, section.line(), section.word(2), named);
    }
    section.all("bind").forEach(bind -> add(binds, bind.line(), bind.word(1), named));
    return binds;
  }

  private void add(List<Pool.Bind> binds, int line, String addresses, Set<Integer> named) {
    for (String address : addresses.replaceFirst(",$", "").split(",", -1)) {
      spend(named.size());
      Endpoint endpoint = Endpoint.parse(address);
      endpoint
          .listenPorts(named)
          .forEach(port -> binds.add(new Pool.Bind(line, endpoint.host(), port)));
    }
  }

  private void spend(long more) {
    steps += more;
    Balancer.checkSteps(source, steps);
  }
}

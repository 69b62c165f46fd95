package dev.joingate.handover;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.admission.Verdict;
import dev.joingate.config.Listener;
import dev.joingate.config.Settings;
import dev.joingate.control.Snapshot;
import dev.joingate.discovery.Server;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apiguardian.api.API;

/**
 * Whom a daemon is using. A successor must not take over unless it can serve as well.
 *
 * @param fit by listener, the servers that are admitted or late. A sidecar names only its own
 * @param lastResort the listeners that have a server only as a last resort
 */
@API(status = INTERNAL)
public record Serving(Map<String, Set<String>> fit, Set<String> lastResort) {
  /** A sidecar's server changes its id as it is discovered. */
  private static final String OWN = "this-server";

  public static Serving of(Snapshot snapshot) {
    Map<String, Set<String>> fit = new TreeMap<>();
    Set<String> lastResort = new TreeSet<>();
    for (Listener listener : snapshot.settings().listeners()) {
      Set<String> ids = new TreeSet<>();
      judged(snapshot)
          .forEach(
              (id, server) -> {
                Verdict verdict = snapshot.verdict(listener, server);
                if (verdict.isFit()) {
                  ids.add(id);
                } else if (verdict.isLastResort()) {
                  lastResort.add(listener.name());
                }
              });
      fit.put(listener.name(), ids);
    }
    return new Serving(fit, lastResort);
  }

  /** Whether the successor uses every one of these servers that it still lists. */
  public boolean isMatchedBy(Snapshot successor) {
    Set<String> listed = judged(successor).keySet();
    return of(successor).fit.entrySet().stream()
        .allMatch(
            theirs ->
                fitOn(theirs.getKey()).stream()
                    .filter(listed::contains)
                    .allMatch(theirs.getValue()::contains));
  }

  /** A listener that is served now and would not be by the successor, with each server's reason. */
  public Optional<String> lossWith(Snapshot successor) {
    Serving next = of(successor);
    for (Listener listener : successor.settings().listeners()) {
      String name = listener.name();
      boolean lost =
          !fitOn(name).isEmpty() || (lastResort.contains(name) && !next.lastResort.contains(name));
      if (lost && next.fitOn(name).isEmpty()) {
        return Optional.of(
            judged(successor).values().stream()
                .limit(5)
                .map(server -> describe(server, successor.verdict(listener, server)))
                .collect(
                    Collectors.joining("", name + " is served now, and would have no server", "")));
      }
    }
    return Optional.empty();
  }

  private Set<String> fitOn(String listener) {
    return fit.getOrDefault(listener, Set.of());
  }

  private static String describe(Server server, Verdict verdict) {
    return "\n  %s: %s (%s)".formatted(server.label(), verdict.reason().id(), verdict.detail());
  }

  private static Map<String, Server> judged(Snapshot snapshot) {
    Map<String, Server> byId = new LinkedHashMap<>();
    if (snapshot.settings().mode() == Settings.Mode.SIDECAR) {
      snapshot.thisMachine().ifPresent(own -> byId.put(OWN, own));
    } else {
      snapshot.servers().forEach(server -> byId.put(server.id(), server));
    }
    return byId;
  }
}

package dev.joingate.admission;

import dev.joingate.config.Listener;
import dev.joingate.config.Settings;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Loop;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The decision about every server at one moment. Immutable: each step makes the next one. */
public final class Admission {
  private final Lineage lineage;
  private final Map<String, Map<Check, Outcome>> checks;
  private final Map<String, Map<String, Seat>> seats;
  private final @Nullable String news;

  private Admission(
      Lineage lineage,
      Map<String, Map<Check, Outcome>> checks,
      Map<String, Map<String, Seat>> seats,
      @Nullable String news) {
    this.lineage = lineage;
    this.checks = checks;
    this.seats = seats;
    this.news = news;
  }

  /** Nobody is admitted; only the history is known. */
  public static Admission start(History history) {
    return new Admission(Lineage.from(history, Loop.NEVER), Map.of(), Map.of(), null);
  }

  public Admission next(Evidence evidence) {
    return after(Succession.decide(lineage, evidence), evidence);
  }

  /** Makes this server's cluster home. Empty unless its etcd is a voter with quorum. */
  public Optional<Admission> adopt(String serverId, Evidence evidence) {
    return Succession.adopt(lineage, serverId, evidence).map(ruling -> after(ruling, evidence));
  }

  private Admission after(Ruling ruling, Evidence evidence) {
    Map<String, Map<Check, Outcome>> outcomes = new HashMap<>();
    boolean viaSidecars = evidence.settings().mode() == Settings.Mode.VIA_SIDECARS;
    Lineage known =
        viaSidecars
            ? ruling.lineage().under(Vouching.authorities(ruling, evidence))
            : ruling.lineage();
    for (Server server : evidence.servers()) {
      Map<Check, Outcome> own = Checks.of(server, evidence, ruling.outcomeFor(server, evidence));
      Outcome objection =
          viaSidecars
              ? Vouching.objection(
                  server, known.history().authorities(), ruling.undecided(), evidence)
              : Strangers.objection(server, ruling, evidence);
      if (objection != null) {
        own.put(Check.CLUSTER, objection);
      }
      outcomes.put(server.id(), own);
    }
    Map<String, Map<String, Seat>> next = new HashMap<>();
    for (Listener listener : evidence.settings().listeners()) {
      String name = listener.name();
      Map<String, Seat> before = seats.getOrDefault(name, Map.of());
      next.put(name, Seating.decide(name, before, outcomes, ruling.lineage(), evidence));
    }
    return new Admission(known, outcomes, next, ruling.news());
  }

  public Verdict verdict(String listener, String serverId) {
    return seats.getOrDefault(listener, Map.of()).getOrDefault(serverId, Seat.NEW).verdict();
  }

  public Map<Check, Outcome> checks(String serverId) {
    return checks.getOrDefault(serverId, Map.of());
  }

  /**
   * The listeners that one more pass would admit the server to, so that it is worth asking early.
   */
  public Set<String> awaitingSecondPass(String serverId) {
    Set<String> listeners = new HashSet<>();
    seats.forEach(
        (listener, row) -> {
          Streak streak = row.getOrDefault(serverId, Seat.NEW).streak();
          if (streak.passingSince() != Loop.NEVER && !streak.qualified() && streak.hold() == 0) {
            listeners.add(listener);
          }
        });
    return listeners;
  }

  /** Whether the server is still waiting for its first or second pass on some listener. */
  public boolean isUndecided(String serverId) {
    return seats.values().stream()
        .anyMatch(
            listener ->
                listener.getOrDefault(serverId, Seat.NEW).verdict().reason() == Reason.PROBING);
  }

  public History history() {
    return lineage.history();
  }

  /** What this step did to the home cluster, if it is something an operator must hear of. */
  public Optional<String> news() {
    return Optional.ofNullable(news);
  }
}

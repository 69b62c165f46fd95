package dev.joingate.admission;

import static java.util.Objects.requireNonNull;

import dev.joingate.config.Listener;
import dev.joingate.config.Role;
import dev.joingate.discovery.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decides all servers on one listener together, since some rules depend on how the others are. */
final class Seating {
  private final String listener;
  private final Evidence evidence;
  private final List<Candidate> candidates = new ArrayList<>();

  /** A server part-way to its verdict. */
  private static final class Candidate {
    final Server server;
    final Health health;
    final Seat before;
    Streak streak;
    State state = State.OUT;
    Outcome why;

    Candidate(Server server, Health health, Seat before) {
      this.server = server;
      this.health = health;
      this.before = before;
      this.streak = before.streak();
      this.why = health.worst();
    }

    void set(State next, Reason reason, String detail) {
      state = next;
      why = Outcome.no(reason, detail);
    }
  }

  private Seating(String listener, Evidence evidence) {
    this.listener = listener;
    this.evidence = evidence;
  }

  /** The next seats, by server id. */
  static Map<String, Seat> decide(
      String listener,
      Map<String, Seat> before,
      Map<String, Map<Check, Outcome>> checks,
      Lineage lineage,
      Evidence evidence) {
    Seating seating = new Seating(listener, evidence);
    for (Server server : evidence.servers()) {
      Map<Check, Outcome> outcomes = requireNonNull(checks.get(server.id()));
      Health health = Health.of(outcomes, evidence.of(server), listener, evidence);
      seating.candidates.add(
          new Candidate(server, health, before.getOrDefault(server.id(), Seat.NEW)));
    }
    seating.advanceStreaks();
    seating.assignStates();
    seating.keepUnverifiable(lineage);
    return seating.seats();
  }

  private void advanceStreaks() {
    boolean alone = candidates.stream().noneMatch(c -> serves(c) && c.health.passes());
    for (Candidate c : candidates) {
      c.streak = c.streak.next(c.health, alone, isDrained(c), evidence.now());
    }
    if (candidates.stream().noneMatch(c -> serves(c) && c.health.lagging() == null)) {
      candidates.forEach(c -> c.streak = c.streak.forgiven(evidence.now()));
    }
  }

  private void assignStates() {
    // Etcd-only servers take registrations until there is an apiserver, which joins through them.
    boolean standIn =
        evidence.settings().distribution().supervisorListener().orElse("").equals(listener)
            && candidates.stream().noneMatch(this::serves);
    for (Candidate c : candidates) {
      Check lagging = c.health.lagging();
      if (!c.health.passes()) {
        c.state = isDrained(c) ? State.DRAINING : State.OUT;
      } else if (isDrained(c)) {
        c.set(State.DRAINING, Reason.DRAINED, "drained by an operator; all checks pass");
      } else if (c.server.source() == Server.Source.LEAVING) {
        c.set(State.DRAINING, Reason.REMOVED, "no longer listed; its open connections are kept");
      } else if (!c.server.has(Role.CONTROL_PLANE) && !standIn) {
        c.set(State.OUT, Reason.ETCD_ONLY, "it runs etcd and no apiserver");
      } else if (!c.streak.qualified() && c.streak.hold() > 0) {
        long seconds = Duration.ofNanos(c.streak.hold()).toSeconds();
        String detail = "it fell out " + c.streak.falls() + " times; it must pass for " + seconds;
        c.set(State.OUT, Reason.FLAPPING, detail + " s");
      } else if (!c.streak.qualified()) {
        c.set(State.OUT, Reason.PROBING, "passed once; waiting for a second pass");
      } else if (lagging != null) {
        c.set(State.LATE, Reason.SLOW_PROBE, "its " + lagging.id() + " is slow to answer");
      } else {
        c.state = State.ADMITTED;
      }
    }
  }

  private void keepUnverifiable(Lineage lineage) {
    if (!evidence.settings().relaying().keepWhenUnverifiable()
        || listener.equals(Listener.REGISTRATION)
        || candidates.stream().anyMatch(c -> c.state.usable())) {
      return;
    }
    for (Candidate c : candidates) {
      boolean inHome = !evidence.hasMember(c.server) || lineage.includes(c.server.id());
      if (c.streak.vouched() && inHome && isWanted(c)) {
        c.set(State.LATE, c.why.reason(), c.why.detail() + "; kept by when-unverifiable");
      }
    }
  }

  private Map<String, Seat> seats() {
    long now = evidence.now();
    long prompt = candidates.stream().filter(this::isRefuge).count();
    Map<String, Seat> seats = new HashMap<>();
    for (Candidate c : candidates) {
      boolean anotherIsPrompt = prompt > (isRefuge(c) ? 1 : 0);
      Tenure tenure = c.before.tenure().next(c.health, anotherIsPrompt, now);
      Verdict last = c.before.verdict();
      Verdict verdict =
          new Verdict(
              c.state,
              c.why.reason(),
              c.why.detail(),
              c.health.verifiedAt(),
              c.state.usable() && !last.state().usable() ? now : last.admittedAt(),
              tenure.closing(c.health, evidence.drains().get(c.server.id()), evidence));
      seats.put(c.server.id(), new Seat(verdict, c.streak, tenure));
    }
    return seats;
  }

  /** Whether another server's clients would be better off here. A stand-in serves no API. */
  private boolean isRefuge(Candidate c) {
    return c.state == State.ADMITTED
        && (c.server.has(Role.CONTROL_PLANE) || listener.equals(Listener.REGISTRATION));
  }

  private boolean serves(Candidate c) {
    return c.streak.qualified() && isWanted(c);
  }

  private boolean isWanted(Candidate c) {
    return c.server.has(Role.CONTROL_PLANE)
        && c.server.source() != Server.Source.LEAVING
        && !isDrained(c);
  }

  private boolean isDrained(Candidate c) {
    return evidence.drains().containsKey(c.server.id());
  }
}

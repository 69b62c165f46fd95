package dev.joingate.soak;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Judges each stream against the faults, and keeps the counts. Any thread may use it. */
final class Ledger {
  /** How long a slow reader may take to get from a cut to noticing it. */
  private static final long NOTICE = Duration.ofSeconds(10).toNanos();

  private final Map<String, Long> counts = new TreeMap<>();
  private final Set<Integer> faulty = new HashSet<>();
  private final Map<Integer, Long> recovered = new HashMap<>();
  private long violations;
  private long longest;

  /** From now on, the server's streams may be cut. */
  synchronized void faulted(int server) {
    faulty.add(server);
  }

  synchronized void recovered(int server) {
    if (faulty.remove(server)) {
      recovered.put(server, System.nanoTime());
    }
  }

  synchronized void ended(Plan plan, int server, long began, Exchange exchange) {
    count("bytes compared", exchange.up.received.get() + exchange.down.received.get());
    boolean sound = !exchange.up.changed && !exchange.down.changed && !exchange.stalled;
    if (sound && exchange.up.isComplete() && exchange.down.isComplete()) {
      count("streams complete", 1);
      count("streams complete, " + name(plan.kind()), 1);
      longest = Math.max(longest, System.nanoTime() - began);
    } else if (sound && plan.kind() == Plan.Kind.ABANDONED) {
      count("streams reset by their client", 1);
    } else if (sound && wasFaulty(server, began)) {
      count("streams cut on a faulted server, intact so far", 1);
    } else {
      violation("on server-%d, %s: %s".formatted(server, exchange, plan));
    }
  }

  /** A hello can go to another server, so no fault excuses losing one. */
  synchronized void unanswered(Plan plan, long began, IOException cause) {
    boolean fault =
        !faulty.isEmpty() || recovered.keySet().stream().anyMatch(one -> wasFaulty(one, began));
    if (fault && !plan.hello()) {
      count("streams with no hello, unanswered during a fault", 1);
    } else {
      violation("no answer (%s): %s".formatted(cause, plan));
    }
  }

  synchronized void count(String what, long more) {
    counts.merge(what, more, Long::sum);
  }

  synchronized void violation(String what) {
    if (++violations <= 20) {
      System.out.printf("%tT VIOLATION: %s%n", System.currentTimeMillis(), what);
    }
  }

  synchronized long violations() {
    return violations;
  }

  synchronized void print() {
    counts.forEach((what, count) -> System.out.printf("%,16d  %s%n", count, what));
    System.out.printf(
        "%,16d  seconds, the longest complete stream%n", Duration.ofNanos(longest).toSeconds());
  }

  static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  private boolean wasFaulty(int server, long began) {
    Long until = recovered.get(server);
    return faulty.contains(server)
        || (until != null && until - began > 0 && System.nanoTime() - until < NOTICE);
  }
}

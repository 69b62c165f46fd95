package dev.joingate.cli;

import dev.joingate.admin.DaemonKind;
import dev.joingate.admin.Manual;
import dev.joingate.admin.Status;
import dev.joingate.admission.Reason;
import dev.joingate.probes.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A {@link Status} for a terminal: the answer first, then the servers, then why some are out. */
final class StatusTable {
  private static final int RECENT = 10;

  private final Status status;
  private final List<String> lines = new ArrayList<>();

  private StatusTable(Status status, boolean daemon) {
    this.status = status;
    lines.add(headline());
    Status.Joining joining = status.joining();
    lines.add(
        Text.printable(
            joining.possible()
                ? "A server can join."
                : "No server can join now: " + joining.detail() + "."));
    DaemonKind answeredBy = status.daemon();
    if (answeredBy != null) {
      lines.add(
          answeredBy.signature()
              + (status.cluster() == null
                  ? ""
                  : Text.printable(" Its cluster is " + status.cluster() + ".")));
    }
    section(servers(daemon));
    section(reasons());
    Status.Cluster home = status.home();
    if (home != null) {
      section(List.of(Text.printable(cluster(home))));
      lines.addAll(members(home));
    }
    pools().forEach((name, pool) -> section(pool(name, pool)));
    section(ownServer());
    section(changes());
    section(status.warnings().stream().map(w -> "Warning: " + Text.printable(w, 1000)).toList());
    if (needsExplaining()) {
      String page = Text.printable(Manual.installed().reasons(), 1000);
      section(List.of("What each reason means, and its fix: " + page));
    }
  }

  static String ofDaemon(Status status) {
    return String.join("\n", new StatusTable(status, true).lines);
  }

  /** Without connections and ages, which only a daemon has. */
  static String ofProbe(Status status) {
    return String.join("\n", new StatusTable(status, false).lines);
  }

  private void section(List<String> more) {
    if (!more.isEmpty()) {
      lines.add("");
      lines.addAll(more);
    }
  }

  private Map<String, Status.PoolStatus> pools() {
    return Objects.requireNonNullElse(status.pools(), Map.of());
  }

  /** A server that runs only etcd is out for good, and nothing is wrong with it. */
  private boolean needsExplaining() {
    return Stream.concat(
            status.servers().stream()
                .flatMap(server -> server.listeners().values().stream())
                .map(Status.Standing::reason),
            pools().values().stream()
                .flatMap(pool -> pool.servers().stream())
                .map(Status.PoolServerStatus::reason))
        .anyMatch(
            reason -> !reason.equals(Reason.READY.id()) && !reason.equals(Reason.ETCD_ONLY.id()));
  }

  private String headline() {
    StringJoiner counts = new StringJoiner(", ");
    status.listeners().forEach((name, one) -> counts.add(one.admitted() + " on " + name));
    List<String> lastResort =
        status.listeners().entrySet().stream()
            .filter(listener -> listener.getValue().lastResort() > 0)
            .map(Map.Entry::getKey)
            .toList();
    String state =
        !lastResort.isEmpty()
            ? "LAST RESORT on " + String.join(", ", lastResort)
            : status.serving() ? "Serving" : "NOT SERVING";
    return Text.printable(state + ". Admitted: " + counts + ".");
  }

  private static String cluster(Status.Cluster home) {
    int spare = home.spareFailures();
    return "Home is etcd cluster %s: %d %s, %s."
        .formatted(
            home.clusterId(),
            home.voters(),
            home.voters() == 1 ? "voter" : "voters",
            spare < 0
                ? "too few of them seen with quorum"
                : spare == 0 ? "NO failure to spare" : spare + " can fail");
  }

  private List<String> servers(boolean daemon) {
    Columns table = new Columns();
    List<String> head =
        List.of("SERVER", "ADDRESS", "LISTENER", "STATE", "REASON", "FOR", "CONNECTIONS");
    int shown = daemon ? head.size() : head.size() - 2;
    table.add(head.subList(0, shown));
    for (Status.ServerStatus server : status.servers()) {
      server
          .listeners()
          .forEach(
              (listener, one) ->
                  table.add(
                      List.of(
                              server.name(),
                              server.id(),
                              listener,
                              one.state(),
                              one.reason(),
                              age(one.since()),
                              String.valueOf(one.connections()))
                          .subList(0, shown)));
    }
    return table.lines();
  }

  private List<String> reasons() {
    List<String> reasons = new ArrayList<>();
    for (Status.ServerStatus server : status.servers()) {
      Stream.concat(
              server.listeners().values().stream()
                  .filter(one -> !one.state().equals("admitted"))
                  .map(Status.Standing::detail),
              server.checks().values().stream()
                  .filter(one -> !one.passed() && !one.reason().equals("probing"))
                  .map(Status.CheckStatus::detail))
          .distinct()
          .forEach(detail -> reasons.add(Text.printable(server.label() + ": " + detail, 1000)));
    }
    return reasons;
  }

  private static List<String> members(Status.Cluster home) {
    Columns table = new Columns();
    table.add(List.of("MEMBER", "NAME", "ROLE", "ANSWERS AT"));
    for (Status.Member member : home.members()) {
      String role =
          member.id().equals(home.leader()) ? "leader" : member.learner() ? "learner" : "voter";
      table.add(
          List.of(
              member.id(),
              member.name().isEmpty() ? "-" : member.name(),
              role,
              member.server().isEmpty() ? "nowhere" : member.server()));
    }
    return table.lines();
  }

  private List<String> pool(String name, Status.PoolStatus pool) {
    List<String> text = new ArrayList<>();
    text.add(
        Text.printable(
            "Pool %s on %s%s: %d admitted, %d of %d connections."
                .formatted(
                    name,
                    pool.bind(),
                    pool.serving() ? "" : " is NOT SERVING",
                    pool.admitted(),
                    pool.connections(),
                    pool.limit())));
    Columns table = new Columns();
    table.add(List.of("SERVER", "ADDRESS", "STATE", "REASON", "FOR", "CONNECTIONS"));
    for (Status.PoolServerStatus one : pool.servers()) {
      table.add(
          List.of(
              one.name(),
              one.id(),
              one.state(),
              one.reason(),
              age(one.since()),
              String.valueOf(one.connections())));
    }
    text.addAll(table.lines());
    pool.servers().stream()
        .filter(one -> !one.state().equals("admitted"))
        .forEach(one -> text.add(Text.printable(one.id() + ": " + one.detail(), 1000)));
    return text;
  }

  private List<String> ownServer() {
    List<Status.Setting> settings = status.ownServer();
    if (settings == null) {
      return List.of();
    }
    Columns table = new Columns();
    table.add(List.of("THIS SERVER", "VALUE", "FROM"));
    settings.forEach(one -> table.add(List.of(one.name(), one.value(), one.from())));
    return table.lines();
  }

  private List<String> changes() {
    List<Status.Event> all = status.changes();
    Columns table = new Columns();
    table.add(List.of("AGO", "SERVER", "LISTENER", "CHANGE", "REASON"));
    for (Status.Event event : all.subList(Math.max(0, all.size() - RECENT), all.size())) {
      String move =
          event.from().equals(event.to())
              ? "still " + event.to()
              : event.from() + " -> " + event.to();
      table.add(List.of(age(event.time()), event.server(), event.listener(), move, event.reason()));
    }
    return all.isEmpty() ? List.of() : table.lines();
  }

  private String age(String since) {
    long seconds =
        Math.max(
            0, Duration.between(Instant.parse(since), Instant.parse(status.time())).toSeconds());
    if (seconds < 120) {
      return seconds + "s";
    }
    return seconds < 7200
        ? seconds / 60 + "m"
        : seconds < 172_800 ? seconds / 3600 + "h" : seconds / 86_400 + "d";
  }
}

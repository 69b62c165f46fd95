package dev.joingate.cli;

import dev.joingate.admin.Status;
import dev.joingate.probes.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A {@link Status} for a terminal: the answer first, then the servers, then why some are out. */
final class StatusTable {
  private final Status status;
  private final List<String> lines = new ArrayList<>();

  private StatusTable(Status status, boolean daemon) {
    this.status = status;
    lines.add(headline());
    Status.Cluster home = status.home();
    if (home != null) {
      lines.add(Text.printable(cluster(home)));
    }
    section(servers(daemon));
    section(reasons());
    section(status.warnings().stream().map(w -> "Warning: " + Text.printable(w, 1000)).toList());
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

  private String headline() {
    StringJoiner counts = new StringJoiner(", ");
    status.listeners().forEach((name, one) -> counts.add(one.admitted() + " on " + name));
    return Text.printable(
        (status.serving() ? "Serving" : "NOT SERVING") + ". Admitted: " + counts + ".");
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
    return status.servers().stream()
        .flatMap(
            server ->
                server.listeners().values().stream()
                    .filter(one -> !one.state().equals("admitted"))
                    .map(one -> Text.printable(server.label() + ": " + one.detail(), 1000)))
        .distinct()
        .toList();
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

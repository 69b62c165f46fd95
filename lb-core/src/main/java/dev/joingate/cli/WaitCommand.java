package dev.joingate.cli;

import dev.joingate.admin.Status;
import dev.joingate.config.Role;
import dev.joingate.control.Declined;
import dev.joingate.control.Snapshot;
import dev.joingate.daemon.OneShotProbe;
import dev.joingate.discovery.Roster;
import dev.joingate.discovery.Server;
import dev.joingate.logging.Logs;
import dev.joingate.probes.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "wait",
    description = {
      "Block until a server, or enough servers, would be admitted. Needs no daemon.",
      "A drain is ignored, so a script can wait for a server before it undrains it."
    })
final class WaitCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "SERVER", description = "A server's name or address.")
  @Nullable String server;

  @Option(
      names = "--count",
      paramLabel = "N",
      description = "How many control-plane servers (default: 1).")
  int count = 1;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Exit 1 after this long (default: 10m).")
  Duration timeout = Duration.ofMinutes(10);

  @Mixin ConfigOptions config = new ConfigOptions();
  @Mixin DataDirOption dataDir = new DataDirOption();
  @Mixin Output output = new Output();

  @Override
  public Integer call() throws InterruptedException {
    if (count < 1) {
      throw Declined.wrongCall("--count is " + count + "; it must be 1 or more");
    }
    Logs.forCommand();
    try (OneShotProbe probe = new OneShotProbe(config.load(dataDir.path), output::warn)) {
      Snapshot snapshot = probe.until(this::holds, timeout);
      Status status = probe.status(snapshot, snapshot.servers());
      if (holds(snapshot)) {
        output.report(status, () -> success(snapshot));
        return Main.FINE;
      }
      output.report(status, () -> StatusTable.ofProbe(status));
      output.err().println("gave up waiting: " + shortfall(snapshot));
      return Main.UNWELL;
    }
  }

  private boolean holds(Snapshot snapshot) {
    if (server == null) {
      return admitted(snapshot) >= count;
    }
    // Discovery may still bring a server that is unknown now; without it, that is a mistake.
    boolean mayAppear = !snapshot.settled() || snapshot.settings().discovery().enabled();
    if (mayAppear && Roster.matching(snapshot.servers(), server).isEmpty()) {
      return false;
    }
    boolean enough = count == 1 || admitted(snapshot) >= count;
    List<Server> found = Roster.matching(snapshot.servers(), server);
    return enough
        && (found.isEmpty() ? List.of(snapshot.named(server)) : found)
            .stream().allMatch(snapshot::isAdmitted);
  }

  private String success(Snapshot snapshot) {
    List<Server> waitedFor =
        server != null && count == 1
            ? Roster.matching(snapshot.servers(), server)
            : snapshot.servers().stream().filter(snapshot::isAdmitted).toList();
    return "Admitted: " + waitedFor.stream().map(Server::label).collect(Collectors.joining(", "));
  }

  private String shortfall(Snapshot snapshot) {
    if (server != null && Roster.matching(snapshot.servers(), server).isEmpty()) {
      return "\"" + Text.printable(server) + "\" is neither configured nor a member of the cluster";
    }
    return server != null && count == 1
        ? Text.printable(server) + " is not admitted"
        : admitted(snapshot) + " of " + count + " servers are admitted";
  }

  private static long admitted(Snapshot snapshot) {
    return snapshot.servers().stream()
        .filter(one -> one.has(Role.CONTROL_PLANE) && snapshot.isAdmitted(one))
        .count();
  }
}

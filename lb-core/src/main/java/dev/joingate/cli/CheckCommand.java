package dev.joingate.cli;

import dev.joingate.admin.Status;
import dev.joingate.control.Snapshot;
import dev.joingate.daemon.OneShotProbe;
import dev.joingate.discovery.Server;
import dev.joingate.logging.Logs;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description = {
      "Probe the servers once and say which would be admitted. Needs no daemon.",
      "Exits 0 if SERVER is admitted or, without one, if every listener has a server."
    })
final class CheckCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "SERVER", description = "A server's name or address.")
  @Nullable String server;

  @Mixin ConfigOptions config = new ConfigOptions();
  @Mixin DataDirOption dataDir = new DataDirOption();
  @Mixin Output output = new Output();

  @Override
  public Integer call() throws InterruptedException {
    Logs.forCommand();
    try (OneShotProbe probe = new OneShotProbe(config.load(dataDir.path), output::warn)) {
      Snapshot snapshot = probe.settled();
      List<Server> shown = server == null ? snapshot.servers() : List.of(snapshot.named(server));
      Status status = probe.status(snapshot, shown);
      output.report(status, () -> StatusTable.ofProbe(status));
      boolean fine = server == null ? snapshot.isServing() : snapshot.isAdmitted(shown.get(0));
      return fine ? Main.FINE : Main.UNWELL;
    }
  }
}

package dev.joingate.cli;

import com.google.gson.JsonParseException;
import dev.joingate.admin.Json;
import dev.joingate.admin.Status;
import dev.joingate.control.Declined;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "status",
    description = {
      "Show what this machine's daemon thinks of each server, and why.",
      "Exits 0 if every listener has a server."
    })
final class StatusCommand implements Callable<Integer> {
  @Mixin DaemonOptions daemon = new DaemonOptions();
  @Mixin Output output = new Output();

  @Override
  public Integer call() {
    String json = daemon.statusJson();
    Status status = parse(json);
    output.out().println(output.json ? json.strip() : StatusTable.ofDaemon(status));
    return status.serving() ? Main.FINE : Main.UNWELL;
  }

  private static Status parse(String json) {
    String stranger = "what answers at admin.bind is not joingate; check --config";
    try {
      Status status = Json.LINE.fromJson(json, Status.class);
      if (status == null || status.servers() == null || status.listeners() == null) {
        throw Declined.notNow(stranger);
      }
      return status;
    } catch (JsonParseException e) {
      throw Declined.notNow(stranger);
    }
  }
}

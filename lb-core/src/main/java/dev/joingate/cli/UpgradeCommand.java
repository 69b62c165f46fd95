package dev.joingate.cli;

import dev.joingate.admin.Answer;
import dev.joingate.admin.Order;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "upgrade",
    description = {
      "Have the daemon replace itself from the installed files, keeping every connection.",
      "The new process reads the configuration afresh. If it fails, the old one goes on serving."
    })
final class UpgradeCommand implements Callable<Integer> {
  @Mixin DaemonOptions daemon = new DaemonOptions();
  @Mixin Output output = new Output();

  @Override
  public Integer call() {
    Answer answer = daemon.client().send(Order.of(Order.Verb.UPGRADE, ""));
    output.report(answer, answer::text);
    return Main.FINE;
  }
}

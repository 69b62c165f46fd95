package dev.joingate.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "run", description = "Serve until SIGTERM. SIGHUP reloads the configuration.")
final class RunCommand implements Callable<Integer> {
  @Mixin ConfigOptions config = new ConfigOptions();
  @Mixin LaunchOptions launch = new LaunchOptions();

  @Override
  public Integer call() throws InterruptedException {
    return launch.serve(config.source());
  }
}

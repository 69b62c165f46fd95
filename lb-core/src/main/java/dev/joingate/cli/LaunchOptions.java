package dev.joingate.cli;

import static java.util.Objects.requireNonNull;

import dev.joingate.config.ConfigSource;
import dev.joingate.daemon.Daemon;
import dev.joingate.daemon.Launch;
import dev.joingate.logging.Logs;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of a command that becomes a daemon. */
final class LaunchOptions {
  @Option(
      names = "--take-over",
      description =
          "Replace the daemon that runs with the same state folder, if one does, and carry on its"
              + " connections.")
  boolean takeOver;

  @Option(names = "--json", description = "If it cannot start, print why as JSON too.")
  boolean json;

  @Spec(Spec.Target.MIXEE)
  @Nullable CommandSpec command;

  /** Returns when the daemon has ended. */
  int serve(ConfigSource source) throws InterruptedException {
    Logs.forDaemon();
    List<String> arguments =
        requireNonNull(command).root().commandLine().getParseResult().originalArgs();
    Daemon.serve(source, new Launch(arguments, takeOver));
    return Main.FINE;
  }
}

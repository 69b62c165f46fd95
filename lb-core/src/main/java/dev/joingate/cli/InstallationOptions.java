package dev.joingate.cli;

import dev.joingate.config.Installation;
import dev.joingate.config.Machine;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that read this server's own files. */
final class InstallationOptions {
  @Option(
      names = "--distribution",
      paramLabel = "NAME",
      description = "rke2, k3s, kubeadm or kubespray (default: the one that is installed).")
  @Nullable String distribution;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "The distribution's data folder, if it was moved.")
  @Nullable Path dataDir;

  Installation on(Machine machine) {
    return Installation.detect(distribution, dataDir, machine);
  }
}

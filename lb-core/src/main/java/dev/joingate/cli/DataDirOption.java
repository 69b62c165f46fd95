package dev.joingate.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** For a command that probes, on a server whose sidecar has to be told the same. */
final class DataDirOption {
  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description =
          "On a server: its data folder, if the sidecar is given one. A --config is then the"
              + " sidecar's file.")
  @Nullable Path path;
}

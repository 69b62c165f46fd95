package dev.joingate.cli;

import dev.joingate.control.Declined;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that names one of a host's several balancers. */
final class ClusterOption {
  @Option(
      names = "--cluster",
      paramLabel = "NAME",
      description =
          "The balancer of joingate@NAME: /etc/joingate/NAME.conf, with a state folder of its own.")
  @Nullable String name;

  /** The name, which stands in for a file. */
  @Nullable String inPlaceOf(@Nullable Path file) {
    if (name != null && file != null) {
      throw Declined.wrongCall("--cluster names a file, and so does --config; give one of them");
    }
    return name;
  }
}

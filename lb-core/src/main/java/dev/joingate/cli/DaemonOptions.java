package dev.joingate.cli;

import dev.joingate.control.Declined;
import dev.joingate.daemon.DaemonClient;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say which of this machine's daemons a command means. */
final class DaemonOptions {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The daemon's configuration file (default: /etc/joingate/joingate.conf).")
  @Nullable Path file;

  @Mixin ClusterOption cluster = new ClusterOption();

  @Option(
      names = "--sidecar",
      description = "Talk to the sidecar, on a machine that has a balancer too.")
  boolean sidecar;

  /** For an order about a server. With no name it is about the sidecar's own. */
  DaemonClient clientFor(String server) {
    return server.isEmpty() && file == null && !sidecar && cluster.name == null
        ? DaemonClient.ofOwnServer()
        : client();
  }

  DaemonClient client() {
    String name = cluster.inPlaceOf(file);
    if (name != null && sidecar) {
      throw Declined.wrongCall("--cluster names a balancer; leave it out for the sidecar");
    }
    return name == null ? DaemonClient.of(file, sidecar) : DaemonClient.ofCluster(name);
  }
}

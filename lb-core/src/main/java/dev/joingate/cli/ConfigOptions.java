package dev.joingate.cli;

import dev.joingate.config.BadConfiguration;
import dev.joingate.config.ConfigSource;
import dev.joingate.config.Installation;
import dev.joingate.config.Machine;
import dev.joingate.config.Settings;
import dev.joingate.config.SettingsLoader;
import dev.joingate.config.SidecarOptions;
import dev.joingate.control.Declined;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that needs a whole configuration. */
final class ConfigOptions {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The configuration file (default: /etc/joingate/joingate.conf).")
  @Nullable Path file;

  @Mixin ClusterOption cluster = new ClusterOption();

  @Option(
      names = "--distribution",
      paramLabel = "NAME",
      completionCandidates = InstallationOptions.DistributionIds.class,
      description = "One of ${COMPLETION-CANDIDATES}. With --server it stands in for a file.")
  @Nullable String distribution;

  @Option(
      names = "--server",
      paramLabel = "HOST",
      split = ",",
      description = "A server's address or name. Repeat it, or separate several with commas.")
  List<String> servers = new ArrayList<>();

  @Option(
      names = "--credentials",
      paramLabel = "DIR",
      description = "A folder of credentials, as credentials.dir.")
  @Nullable Path credentials;

  ConfigSource source() {
    return new ConfigSource(
        file, distribution, servers, credentials, null, cluster.inPlaceOf(file));
  }

  ConfigSource sourceOfSidecar() {
    return sourceOfSidecar(null);
  }

  private ConfigSource sourceOfSidecar(@Nullable Path dataDir) {
    if (cluster.name != null) {
      throw Declined.wrongCall("--cluster names a balancer; leave it out for the sidecar");
    }
    return new ConfigSource(
        file, distribution, servers, credentials, new SidecarOptions(dataDir, Map.of()));
  }

  /** On a server, what the options leave open is found as its sidecar would find it. */
  Settings load(@Nullable Path dataDir) {
    if (dataDir != null) {
      return SettingsLoader.load(sourceOfSidecar(dataDir));
    }
    boolean noFile = file == null && cluster.name == null;
    boolean unconfigured =
        noFile && servers.isEmpty() && Files.notExists(SettingsLoader.DEFAULT_FILE);
    boolean onlyServers = noFile && !servers.isEmpty() && distribution == null;
    Installation here = unconfigured || onlyServers ? installation() : null;
    if (here == null) {
      return unconfigured ? loadOrHint() : SettingsLoader.load(source());
    }
    return SettingsLoader.load(
        onlyServers
            ? new ConfigSource(null, here.distribution().id(), servers, credentials)
            : sourceOfSidecar());
  }

  private Settings loadOrHint() {
    try {
      return SettingsLoader.load(source());
    } catch (BadConfiguration e) {
      throw Declined.wrongCall(
          e.getMessage()
              + "\n  On a server whose data folder is in an unusual place, add --data-dir DIR.");
    }
  }

  /** Null unless a distribution is installed here, whether or not it has ever run. */
  private @Nullable Installation installation() {
    try {
      Installation found = Installation.detect(distribution, null, Machine.local());
      return found.isPresent() ? found : null;
    } catch (BadConfiguration e) {
      return null;
    }
  }
}

package dev.joingate.cli;

import dev.joingate.config.ConfigSource;
import dev.joingate.config.Settings;
import dev.joingate.config.SettingsLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that needs a whole configuration. */
final class ConfigOptions {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The configuration file (default: /etc/joingate/joingate.conf).")
  @Nullable Path file;

  @Option(
      names = "--distribution",
      paramLabel = "NAME",
      description = "rke2, k3s, kubeadm or kubespray. With --server it stands in for a file.")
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
    return new ConfigSource(file, distribution, servers, credentials);
  }

  Settings load() {
    return SettingsLoader.load(source());
  }
}

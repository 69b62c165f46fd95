package dev.joingate.cli;

import dev.joingate.config.ConfigSource;
import dev.joingate.config.SidecarOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "sidecar",
    description = {
      "Run on a server, and tell balancers its facts and its verdict. It relays nothing.",
      "With no arguments it finds the distribution, the roles and the credentials, which need not"
          + " exist yet."
    })
final class SidecarCommand implements Callable<Integer> {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "A configuration file (default: /etc/joingate/sidecar.conf, if it exists).")
  @Nullable Path file;

  @Option(
      names = "--distribution",
      paramLabel = "NAME",
      completionCandidates = InstallationOptions.DistributionIds.class,
      description = "One of ${COMPLETION-CANDIDATES}.")
  @Nullable String distribution;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description =
          "The distribution's data folder, in place of /var/lib/rancher/NAME or /etc/kubernetes.")
  @Nullable Path dataDir;

  @Option(
      names = "--server",
      paramLabel = "HOST",
      split = ",",
      description =
          "The cluster's servers. With them it notices if this one has founded a cluster of its"
              + " own.")
  List<String> servers = new ArrayList<>();

  @Option(
      names = "--credentials",
      paramLabel = "DIR",
      description = "A folder of credentials, in place of the server's own.")
  @Nullable Path credentials;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS:PORT",
      description = "The HTTP checks (default: 0.0.0.0:9351).")
  @Nullable String bind;

  @Option(
      names = "--agent-bind",
      paramLabel = "ADDRESS:PORT",
      description = "HAProxy's agent protocol.")
  @Nullable String agentBind;

  @Option(
      names = "--tcp-bind",
      paramLabel = "ADDRESS:PORT",
      description = "A port that is open only while this server is admitted.")
  @Nullable String tcpBind;

  @Option(
      names = "--state-dir",
      paramLabel = "DIR",
      description = "(default: /var/lib/joingate-sidecar)")
  @Nullable String stateDir;

  @Mixin LaunchOptions launch = new LaunchOptions();

  @Override
  public Integer call() throws InterruptedException {
    Map<String, SidecarOptions.Flag> flags = new HashMap<>();
    add(flags, "checks.bind", "--bind", bind);
    add(flags, "checks.agent-bind", "--agent-bind", agentBind);
    add(flags, "checks.tcp-bind", "--tcp-bind", tcpBind);
    add(flags, "state-dir", "--state-dir", stateDir);
    return launch.serve(
        new ConfigSource(
            file, distribution, servers, credentials, new SidecarOptions(dataDir, flags)));
  }

  private static void add(
      Map<String, SidecarOptions.Flag> flags,
      String setting,
      String option,
      @Nullable String value) {
    if (value != null) {
      flags.put(setting, new SidecarOptions.Flag(option, value));
    }
  }
}

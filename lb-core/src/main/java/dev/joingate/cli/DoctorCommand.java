package dev.joingate.cli;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueFactory;
import dev.joingate.config.Machine;
import dev.joingate.config.Settings;
import dev.joingate.control.Declined;
import dev.joingate.doctor.Diagnosis;
import dev.joingate.doctor.Step;
import dev.joingate.inspect.DoctorRequest;
import dev.joingate.inspect.DoctorRun;
import dev.joingate.logging.Logs;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description = {
      "Say what is wrong, or why a server cannot join, and how to fix it. It only reads, and needs"
          + " no daemon.",
      "Exits 0 if it finds nothing or, with --joining, no error."
    })
final class DoctorCommand implements Callable<Integer> {
  @Option(names = "--joining", paramLabel = "ADDRESS", description = "Can this server join now?")
  @Nullable String joining;

  @Option(names = "--name", paramLabel = "NODE", description = "The joining server's node name.")
  @Nullable String name;

  @Option(
      names = "--endpoint",
      paramLabel = "ADDRESS",
      description = "The name that clients use, with the API's port if that is not the listener's.")
  @Nullable String endpoint;

  @Option(
      names = "--partner",
      paramLabel = "ADDRESS",
      description = "The admin.bind of the pair's other balancer, to compare their drains.")
  @Nullable String partner;

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "An identity that may list Nodes. On a server, the admin's is found.")
  @Nullable Path kubeconfig;

  @Option(
      names = "--etcd-quota",
      paramLabel = "SIZE",
      description =
          "etcd's quota-backend-bytes, such as 8GiB (default: what etcd reports, or 2GiB).")
  @Nullable String quota;

  @Mixin ConfigOptions config = new ConfigOptions();
  @Mixin DataDirOption dataDir = new DataDirOption();
  @Mixin Output output = new Output();

  @Override
  public Integer call() throws InterruptedException {
    Logs.forCommand();
    if (name != null && (joining == null || name.isBlank())) {
      throw Declined.wrongCall(
          "--name is the joining server's; give --joining ADDRESS --name NODE");
    }
    String joiner = joining == null ? null : HostOption.parse("--joining", joining).host();
    HostOption address = endpoint == null ? null : HostOption.parse("--endpoint", endpoint);
    HostOption other = partner == null ? null : HostOption.parse("--partner", partner);
    DoctorRequest request =
        new DoctorRequest(
            joiner,
            name == null ? null : name.strip(),
            address == null ? null : address.host(),
            address == null ? null : address.port(),
            other == null ? null : other.host(),
            other == null ? null : other.port(),
            kubeconfig,
            quota == null ? null : bytes(quota),
            repeatedOptions(),
            daemonOptions());
    // Every member is asked, listed or not.
    Settings settings = config.load(dataDir.path).discovering();
    Diagnosis diagnosis = new DoctorRun(request, Machine.local(), output::warn).diagnose(settings);
    output.report(diagnosis, () -> DiagnosisText.of(diagnosis));
    return diagnosis.ok() ? Main.FINE : Main.UNWELL;
  }

  /** Only a file that is the whole configuration can point to a daemon. */
  private String daemonOptions() {
    boolean fileAlone =
        config.distribution == null && config.servers.isEmpty() && config.credentials == null;
    return fileAlone && dataDir.path == null ? repeatedOptions() : "";
  }

  private String repeatedOptions() {
    StringBuilder options = new StringBuilder();
    append(options, "--config", config.file);
    append(options, "--cluster", config.cluster.name);
    append(options, "--distribution", config.distribution);
    config.servers.forEach(server -> append(options, "--server", server));
    append(options, "--credentials", config.credentials);
    append(options, "--data-dir", dataDir.path);
    return options.toString();
  }

  private static void append(StringBuilder options, String option, @Nullable Object value) {
    if (value != null) {
      options.append(' ').append(option).append(' ').append(Step.word(value.toString()));
    }
  }

  private static long bytes(String size) {
    Declined mistake =
        Declined.wrongCall(
            "--etcd-quota " + size + " is not a size from 1MiB to 1TiB, such as 8GiB");
    try {
      long bytes = ConfigValueFactory.fromAnyRef(size).atKey("size").getBytes("size");
      if (bytes < 1L << 20 || bytes > 1L << 40) {
        throw mistake;
      }
      return bytes;
    } catch (ConfigException | IllegalArgumentException e) {
      throw mistake;
    }
  }
}

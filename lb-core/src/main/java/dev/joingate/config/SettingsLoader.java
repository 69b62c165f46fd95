package dev.joingate.config;

import static java.util.Objects.requireNonNull;
import static org.apiguardian.api.API.Status.INTERNAL;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * The way in. It reads local files only, asks no DNS, and throws {@link BadConfiguration} for every
 * mistake.
 */
public final class SettingsLoader {
  public static final Path DEFAULT_FILE = Path.of("/etc/joingate/joingate.conf");

  /** Optional: a sidecar needs no file. */
  public static final Path SIDECAR_FILE = Path.of("/etc/joingate/sidecar.conf");

  private static final Origin OPTION = new Origin("--config");
  private static final Pattern ABOUT_DAEMON =
      Pattern.compile(
          String.join(
              "|",
              "^\\h*+(?:state-dir|admin\\.bind)\\h*[=:].*",
              "^\\h*+admin[\\s=:]*+\\{(?:\\$\\{[^}]{0,99}\\}|[^}]){0,500}+\\}",
              "^include .*"),
          Pattern.MULTILINE);

  private SettingsLoader() {}

  public static Settings load(ConfigSource source) {
    return load(source, Machine.local());
  }

  public static Settings load(ConfigSource source, Machine machine) {
    return load(source, machine, file -> {});
  }

  /**
   * For a caller that watches the files.
   *
   * @param consulted hears of the file and of each include before it is read, so also of those that
   *     turn out to be missing or wrong
   */
  public static Settings load(ConfigSource source, Machine machine, Consumer<Path> consulted) {
    Document document = new Document(machine.environment(), UnaryOperator.identity(), consulted);
    boolean sidecar = source.sidecar() != null;
    String cluster = source.cluster();
    Path given = cluster == null ? source.file() : ClusterNames.fileOf(cluster, machine);
    Path file = given == null && sidecar ? sidecarFile(machine) : given;
    if (file == null && (sidecar || source.distribution() != null || !source.servers().isEmpty())) {
      return SettingsReader.read(Node.empty(), document, source, machine);
    }
    document.consult(file == null ? defaultFile(machine) : file.toAbsolutePath());
    if (file == null && Files.notExists(defaultFile(machine))) {
      throw new BadConfiguration(
          new Origin(defaultFile(machine).toString()),
          "the configuration file does not exist",
          "Create it, name another with --config FILE, or give --distribution and --server.");
    }
    return SettingsReader.read(root(document, file, machine), document, source, machine);
  }

  /** The settings that {@code hocon} would give if it were the file {@code asIfAt}. */
  public static Settings parse(String hocon, Path asIfAt) {
    return parse(hocon, asIfAt, Machine.local());
  }

  public static Settings parse(String hocon, Path asIfAt, Machine machine) {
    Document document = new Document(machine.environment(), UnaryOperator.identity());
    return SettingsReader.read(
        document.root(hocon, asIfAt.toAbsolutePath()), document, ConfigSource.of(asIfAt), machine);
  }

  /** What a sidecar with no file of its own, and with these as {@code --server}, would find. */
  @API(status = INTERNAL)
  public static OwnServer ownServer(Installation installation, List<String> servers) {
    Machine machine = installation.machine();
    ConfigSource source =
        new ConfigSource(
            null,
            installation.distribution().id(),
            servers,
            null,
            new SidecarOptions(installation.dataDir(), Map.of()));
    Document none = new Document(machine.environment(), UnaryOperator.identity());
    return requireNonNull(SettingsReader.read(Node.empty(), none, source, machine).ownServer());
  }

  /**
   * Finds the daemon, which may be running on an older file than a broken one that is there now.
   */
  public static DaemonAddress locate(@Nullable Path file, Machine machine) {
    Node root =
        file == null && !Files.isReadable(defaultFile(machine))
            ? Node.empty()
            : salvage(file, machine);
    return SettingsReader.locate(root, ConfigSource.of(file), machine);
  }

  /** As {@link #locate}, for the balancer of the cluster with this name. */
  @API(status = INTERNAL)
  public static DaemonAddress locateCluster(String name, Machine machine) {
    return SettingsReader.locate(
        salvage(ClusterNames.fileOf(name, machine), machine),
        new ConfigSource(null, null, List.of(), null, null, name),
        machine);
  }

  /** As {@link #locate}, for this machine's sidecar. */
  public static DaemonAddress locateSidecar(@Nullable Path given, Machine machine) {
    Path file = given == null ? sidecarFile(machine) : given;
    ConfigSource source =
        new ConfigSource(file, null, List.of(), null, new SidecarOptions(null, Map.of()));
    return SettingsReader.locate(
        file == null ? Node.empty() : salvage(file, machine), source, machine);
  }

  /**
   * The daemons that a command with no {@code --sidecar} may mean, best first. Where a balancer is
   * configured, a sidecar must not answer for it: that would hide that it is down.
   */
  public static List<DaemonAddress> locateEither(@Nullable Path file, Machine machine) {
    Path ofSidecar = sidecarFile(machine);
    if (file == null) {
      return Files.exists(defaultFile(machine))
          ? List.of(locate(null, machine))
          : List.of(locate(null, machine), locateSidecar(null, machine));
    }
    boolean isSidecars = file.toAbsolutePath().normalize().equals(ofSidecar);
    return List.of(isSidecars ? locateSidecar(file, machine) : locate(file, machine));
  }

  private static @Nullable Path sidecarFile(Machine machine) {
    Path file = machine.root().resolve(SIDECAR_FILE.toString().substring(1));
    return Files.exists(file) ? file : null;
  }

  /** The whole file if it parses, or else just the lines that say where the daemon is. */
  private static Node salvage(@Nullable Path file, Machine machine) {
    try {
      return root(new Document(machine.environment(), UnaryOperator.identity()), file, machine);
    } catch (BadConfiguration broken) {
      for (boolean includes : new boolean[] {true, false}) {
        try {
          return root(
              new Document(machine.environment(), text -> aboutDaemon(text, includes)),
              file,
              machine);
        } catch (BadConfiguration alsoBroken) {
          broken.addSuppressed(alsoBroken);
        }
      }
      throw broken;
    }
  }

  /** Blanks every other line, so that line numbers hold. */
  private static String aboutDaemon(String text, boolean includes) {
    StringBuilder kept = new StringBuilder();
    Matcher line = ABOUT_DAEMON.matcher(text);
    for (int end = 0; line.find(); end = line.end()) {
      kept.append(text.substring(end, line.start()).replaceAll("[^\n]+", ""));
      kept.append(includes || !line.group().startsWith("include") ? line.group() : "");
    }
    return kept.toString();
  }

  private static Node root(Document document, @Nullable Path given, Machine machine) {
    Path file = given == null ? defaultFile(machine) : given.toAbsolutePath();
    return document.root(ConfigText.read(file, given == null ? Origin.DEFAULT : OPTION), file);
  }

  private static Path defaultFile(Machine machine) {
    return machine.root().resolve(DEFAULT_FILE.toString().substring(1));
  }
}

package dev.joingate.config;

import dev.joingate.probes.credentials.CredentialFiles;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the settings from a parsed file and the options. A new key goes in {@code reference.conf},
 * which makes it known, and is then read here.
 */
final class SettingsReader {
  /** A sidecar may share its machine with a balancer, so it has places of its own. */
  private static final Map<String, String> SIDECAR_DEFAULTS =
      Map.of("checks.bind", "0.0.0.0:9351", "admin.bind", "127.0.0.1:9352");

  private final Node root;
  private final ConfigSource options;
  private final @Nullable SidecarOptions sidecar;
  private final Machine machine;
  private final Map<String, Origin> origins = new HashMap<>();

  private SettingsReader(Node root, ConfigSource options, Machine machine) {
    this.root = root;
    this.options = options;
    this.sidecar = options.sidecar();
    this.machine = machine;
  }

  static Settings read(Node root, Document document, ConfigSource options, Machine machine) {
    root.allowing(Defaults.ROOT.keySet(), document.variables());
    return new SettingsReader(root, options, machine).settings(document.files());
  }

  static DaemonAddress locate(Node root, ConfigSource options, Machine machine) {
    SettingsReader reader = new SettingsReader(root, options, machine);
    return new DaemonAddress(Hosts.bind(reader.setting("admin.bind")), reader.stateDirs());
  }

  private Settings settings(List<Path> files) {
    Installation installation = installation();
    Distribution distribution = installation.distribution();
    Node list =
        options.servers().isEmpty()
            ? root.get("servers")
            : Node.option("--server", "servers", options.servers());
    boolean lone = sidecar != null && !list.isGiven();
    OwnServerSettings.check(root, distribution);
    OwnServerSettings own =
        sidecar == null ? null : new OwnServerSettings(root, sidecar, installation, lone, origins);
    Node datastore = root.get("datastore");
    boolean external =
        (own != null && lone && !datastore.isGiven())
            ? !own.roles().contains(Role.ETCD)
            : Values.choice(datastore, "etcd", "external").equals("external");
    Settings.Mode mode = mode();
    ListenerSettings sockets = new ListenerSettings(origins, sidecar == null);
    List<Listener> listeners = sockets.read(root.get("listeners"), distribution);
    root.get("admin").checked();
    InetSocketAddress admin = sockets.claim(setting("admin.bind"));
    Settings.Checking checks =
        CheckSettings.read(root.get("checks"), this::setting, sockets, listeners, origins);
    Settings.Probing probing = probing(root.get("probes").checked());
    Settings.Discovering discovery = discovery(root.get("discovery"));
    Settings.Relaying relaying = relaying(root);
    List<Path> stateDirs = stateDirs();
    List<ServerEntry> servers =
        lone
            ? List.of()
            : new ServerSettings(listeners, probing, external, mode == Settings.Mode.VIA_SIDECARS)
                .read(list, origins);
    if (own != null) {
      servers = own.addTo(servers, external);
      listeners = own.withFoundPort(listeners);
      probing = own.withFoundPort(probing);
    }
    CredentialSettings reader =
        new CredentialSettings(installation, sidecar != null, external, origins);
    CredentialFiles credentials =
        mode == Settings.Mode.VIA_SIDECARS
            ? reader.forSidecars(root.get("credentials"))
            : reader.read(root.get("credentials"), options.credentialsDir());
    Defaults.ROOT.keySet().forEach(key -> origins.putIfAbsent(key, setting(key).origin()));
    origins.put("servers", list.origin());
    if (options.distribution() != null) {
      origins.put("distribution", new Origin("--distribution"));
    }
    return new Settings(
        distribution,
        servers,
        external,
        credentials,
        credentials != null && installation.owns(credentials),
        stateDirs,
        listeners,
        admin,
        probing,
        discovery,
        relaying,
        mode,
        checks,
        Values.choice(root.get("log").get("format"), "text", "json").equals("json"),
        files,
        origins,
        own == null ? null : own.describe(credentials),
        host(new PoolSettings(sockets, listeners, servers)));
  }

  private Settings.Host host(PoolSettings reader) {
    Node pools = root.get("pools");
    if (sidecar != null && !pools.named().isEmpty()) {
      throw pools.problem(
          "is for a balancer; a sidecar relays nothing", "Remove it from the sidecar's file.");
    }
    return new Settings.Host(
        options.cluster(), reader.read(pools), Values.flag(root.get("free-bind")));
  }

  /** An option's value, else the file's, else the default for this kind of process. */
  private Node setting(String path) {
    Node node = root;
    for (String key : path.split("\\.", -1)) {
      node = node.get(key);
    }
    SidecarOptions.Flag override = sidecar == null ? null : sidecar.overrides().get(path);
    if (override != null) {
      return Node.option(override.option(), path, override.value());
    }
    String usual = sidecar == null ? null : SIDECAR_DEFAULTS.get(path);
    return usual == null || node.isGiven()
        ? node
        : Node.option("a sidecar's defaults", path, usual);
  }

  private List<Path> stateDirs() {
    Node node = setting("state-dir");
    Path dir = Values.path(node);
    if (node.isGiven()) {
      return List.of(dir);
    }
    String suffix = sidecar != null ? "sidecar" : options.cluster();
    return Stream.concat(Stream.of(dir), machine.userStateDir().stream())
        .map(usual -> suffix == null ? usual : usual.resolveSibling("joingate-" + suffix))
        .distinct()
        .toList();
  }

  private Installation installation() {
    String option = options.distribution();
    Node node =
        option == null
            ? root.get("distribution")
            : Node.option("--distribution", "distribution", option);
    if (!node.isGiven() && sidecar == null) {
      throw node.problem(
          "is not set",
          "Write distribution = " + Distributions.all().ids("or") + ", or give --distribution.");
    }
    Distribution named =
        node.isGiven() ? Values.choice(node, Distribution.values(), Distribution::id) : null;
    return Detection.find(
        named, sidecar == null ? null : OwnServerSettings.dataDir(root, sidecar), machine);
  }

  private Settings.Mode mode() {
    Node evidence = root.get("evidence");
    boolean viaSidecars = Values.choice(evidence, "direct", "sidecar").equals("sidecar");
    if (viaSidecars && sidecar != null) {
      throw evidence.invalid(
          "is for a balancer; a sidecar probes directly", "Remove it from the sidecar's file.");
    }
    return sidecar != null
        ? Settings.Mode.SIDECAR
        : viaSidecars ? Settings.Mode.VIA_SIDECARS : Settings.Mode.DIRECT;
  }

  private static Settings.Probing probing(Node block) {
    Node late = block.get("late-after");
    Node timeout = block.get("timeout");
    Settings.Probing probing =
        new Settings.Probing(
            Values.duration(block.get("interval"), "10ms", "1m"),
            Values.duration(late, "200ms", "1m"),
            Values.duration(timeout, "200ms", "5m"),
            Values.port(block.get("etcd-port")),
            Values.port(block.get("sidecar-port")),
            block.get("ignore-checks").list().stream()
                .map(SettingsReader::ignoredCheck)
                .collect(Collectors.toSet()),
            Values.duration(block.get("heartbeat"), "250ms", "4s"));
    if (probing.lateAfter().compareTo(probing.timeout()) > 0) {
      throw late.isGiven()
          ? late.invalid(
              "is longer than probes.timeout (" + timeout.text() + ")",
              "Shorten it, or raise the timeout.")
          : timeout.invalid(
              "is shorter than probes.late-after (" + late.text() + ")",
              "Raise it, or shorten late-after.");
    }
    return probing;
  }

  private static String ignoredCheck(Node node) {
    String name = node.text();
    if (!name.matches("\\w[\\w./-]*")) {
      throw node.invalid(
          "is not the name of a /readyz check",
          "Write each name as `joingate status` shows it after \"failing:\", as in"
              + " [etcd-override-0, etcd-override-readiness-0].");
    }
    if (Words.normal(name).equals("shutdown")) {
      throw node.invalid(
          "cannot be ignored, since that is how an apiserver announces its exit",
          "Remove it from the list.");
    }
    return name;
  }

  private static Settings.Discovering discovery(Node node) {
    Node block = node.isBlock() ? node.checked() : Node.empty().get("discovery");
    return new Settings.Discovering(
        Values.flag(node.isBlock() ? block.get("enabled") : node),
        Values.duration(block.get("dns-interval"), "100ms", "1h"));
  }

  private static Settings.Relaying relaying(Node root) {
    Node limits = root.get("limits").checked();
    return new Settings.Relaying(
        Values.choice(root.get("when-unverifiable"), "close", "keep").equals("keep"),
        Values.duration(root.get("drain-timeout"), "0s", "24h"),
        Values.duration(root.get("shutdown-timeout"), "0s", "1h"),
        Values.integer(limits.get("connections"), 1, 10_000_000),
        Values.integer(limits.get("per-source"), 0, 10_000_000),
        root.get("proxy-protocol").checked().get("from").list().stream()
            .map(Hosts::network)
            .toList(),
        Values.flag(root.get("log").checked().get("connections")),
        Values.flag(root.get("last-resort")));
  }
}

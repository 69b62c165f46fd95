package dev.joingate.config;

import dev.joingate.probes.credentials.CredentialFiles;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Builds the settings from a parsed file and the options. A new key goes in {@code reference.conf},
 * which makes it known, and is then read here.
 */
final class SettingsReader {
  private SettingsReader() {}

  static Settings read(Node root, Document document, ConfigSource options, Machine machine) {
    root.allowing(Defaults.ROOT.keySet(), document.variables());
    Map<String, Origin> origins = new HashMap<>();
    Distribution distribution = distribution(root, options);
    boolean external = Values.choice(root.get("datastore"), "etcd", "external").equals("external");
    ListenerSettings sockets = new ListenerSettings(origins);
    List<Listener> listeners = sockets.read(root.get("listeners"), distribution);
    InetSocketAddress admin = sockets.claim(root.get("admin").checked().get("bind"));
    Settings.Probing probing = probing(root.get("probes").checked());
    Settings.Discovering discovery = discovery(root.get("discovery"));
    Settings.Relaying relaying = relaying(root);
    List<Path> stateDirs = stateDirs(root, machine);
    Node list =
        options.servers().isEmpty()
            ? root.get("servers")
            : Node.option("--server", "servers", options.servers());
    List<ServerEntry> servers =
        new ServerSettings(listeners, probing.etcdPort(), external).read(list, origins);
    CredentialFiles credentials =
        new CredentialSettings(Installation.standard(distribution, machine), external, origins)
            .read(root.get("credentials"), options.credentialsDir());
    Defaults.ROOT.keySet().forEach(key -> origins.putIfAbsent(key, root.get(key).origin()));
    origins.put("servers", list.origin());
    if (options.distribution() != null) {
      origins.put("distribution", new Origin("--distribution"));
    }
    return new Settings(
        distribution,
        servers,
        external,
        credentials,
        stateDirs,
        listeners,
        admin,
        probing,
        discovery,
        relaying,
        document.files(),
        origins);
  }

  static List<Path> stateDirs(Node root, Machine machine) {
    Node node = root.get("state-dir");
    Path dir = Values.path(node);
    return node.isGiven()
        ? List.of(dir)
        : Stream.concat(Stream.of(dir), machine.userStateDir().stream()).distinct().toList();
  }

  private static Distribution distribution(Node root, ConfigSource options) {
    String option = options.distribution();
    Node node =
        option == null
            ? root.get("distribution")
            : Node.option("--distribution", "distribution", option);
    if (!node.isGiven()) {
      throw node.problem(
          "is not set",
          "Write distribution = rke2, k3s, kubeadm or kubespray, or give --distribution.");
    }
    return Values.choice(node, Distribution.values(), Distribution::id);
  }

  private static Settings.Probing probing(Node block) {
    Node late = block.get("late-after");
    Node timeout = block.get("timeout");
    Settings.Probing probing =
        new Settings.Probing(
            Values.duration(block.get("interval"), "10ms", "1m"),
            Values.duration(late, "10ms", "1m"),
            Values.duration(timeout, "100ms", "5m"),
            Values.port(block.get("etcd-port")));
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
        Values.flag(root.get("log").checked().get("connections")));
  }
}

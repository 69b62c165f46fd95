package dev.joingate.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What this server runs. A role is dropped only where a file says so, never because its data is
 * missing: that is how a wiped server looks.
 */
final class LocalRoles {
  private static final Set<Role> NO_ETCD = Set.of(Role.CONTROL_PLANE);
  private static final Set<Role> BOTH = Set.of(Role.ETCD, Role.CONTROL_PLANE);
  private static final Pattern ETCD_SERVERS = Pattern.compile("--etcd-servers=(\\S+)");

  private LocalRoles() {}

  /**
   * @param alone no peers are configured, so an SQLite datastore may be what was meant
   */
  static Set<Role> of(Installation installation, boolean alone) {
    return installation.distribution().supervisorListener().isPresent()
        ? ofRancher(installation, alone)
        : ofKubeadm(installation);
  }

  private static Set<Role> ofRancher(Installation installation, boolean alone) {
    Map<String, String> settings =
        ServerFiles.rancherSettings(installation.distribution(), installation.machine());
    Path db = installation.dataDir().resolve("server/db");
    boolean sqlite =
        alone && Files.exists(db.resolve("state.db")) && !Files.exists(db.resolve("etcd"));
    if (isOn(settings.get("disable-etcd"))
        || !settings.getOrDefault("datastore-endpoint", "").isBlank()
        || sqlite) {
      return NO_ETCD;
    }
    return isOn(settings.get("disable-apiserver")) ? Set.of(Role.ETCD) : BOTH;
  }

  private static Set<Role> ofKubeadm(Installation installation) {
    Path manifests = installation.dataDir().resolve("manifests");
    boolean runsEtcd =
        Files.exists(manifests.resolve("etcd.yaml"))
            || Files.exists(installation.machine().root().resolve("etc/etcd.env"));
    String apiserver = ServerFiles.text(manifests.resolve("kube-apiserver.yaml"));
    if (runsEtcd) {
      // Operators move the apiserver's manifest away to restart it; its certificate stays.
      boolean hasApiserver =
          !apiserver.isEmpty()
              || Files.exists(installation.serverCa().resolveSibling("apiserver.crt"));
      return hasApiserver || installation.distribution() == Distribution.KUBEADM
          ? BOTH
          : Set.of(Role.ETCD);
    }
    Matcher servers = ETCD_SERVERS.matcher(apiserver);
    boolean elsewhere =
        servers.find() && !servers.group(1).matches(".*(127\\.0\\.0\\.1|\\[::1]|localhost).*");
    return elsewhere ? NO_ETCD : BOTH;
  }

  private static boolean isOn(@Nullable String value) {
    return value != null && value.matches("(?i)true|t|yes|y|on|1");
  }
}

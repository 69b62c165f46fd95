package dev.joingate.config;

import dev.joingate.probes.credentials.CredentialFiles;
import dev.joingate.probes.credentials.CredentialFiles.Pem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a distribution keeps its files on a server. They need not exist yet.
 *
 * @param dataDir RKE2's or K3s's data folder, or {@code /etc/kubernetes}
 */
public record Installation(Distribution distribution, Path dataDir, Machine machine) {
  /** The distribution in its usual place. */
  public static Installation standard(Distribution distribution, Machine machine) {
    String dataDir =
        switch (distribution) {
          case RKE2, K3S -> "var/lib/rancher/" + distribution.id();
          case KUBEADM, KUBESPRAY -> "etc/kubernetes";
        };
    return new Installation(distribution, machine.root().resolve(dataDir), machine);
  }

  /**
   * The installation on this machine, from {@code --distribution} and {@code --data-dir} if given.
   */
  public static Installation detect(
      @Nullable String distribution, @Nullable Path dataDir, Machine machine) {
    Distribution named =
        distribution == null
            ? null
            : Values.choice(
                Node.option("--distribution", "distribution", distribution),
                Distribution.values(),
                Distribution::id);
    return Detection.find(named, dataDir, machine);
  }

  /** Whether the distribution is installed here, even if it has never run. */
  public boolean isPresent() {
    String id = distribution.id();
    List<String> signs =
        switch (distribution) {
          case RKE2, K3S ->
              List.of(
                  "etc/rancher/" + id,
                  "usr/local/bin/" + id,
                  "usr/bin/" + id,
                  "opt/bin/" + id,
                  "opt/" + id + "/bin/" + id);
          case KUBEADM, KUBESPRAY ->
              List.of("usr/local/bin/kubeadm", "usr/bin/kubeadm", "opt/bin/kubeadm");
        };
    return Files.isDirectory(dataDir)
        || signs.stream().map(machine.root()::resolve).anyMatch(Files::exists);
  }

  /** The least privileged files that let joingate probe. */
  public CredentialFiles credentials() {
    return new CredentialFiles(apiserver(), etcd(), tokenFile().orElse(null));
  }

  /**
   * Whether the files trust the etcd CA where the server keeps it. Only the path's end counts, as a
   * pod cannot see that the data folder was moved.
   */
  boolean owns(CredentialFiles files) {
    Path own = etcd().ca();
    Pem given = files.etcd();
    return given != null
        && given.ca().endsWith(own.subpath(own.getNameCount() - 3, own.getNameCount()));
  }

  /** The CA that signs the apiservers' certificates. */
  public Path serverCa() {
    return tls().resolve(isRancher() ? "server-ca.crt" : "ca.crt");
  }

  /** The CA that the apiservers trust for clients, with its key. */
  public Pem clientCa() {
    String name = isRancher() ? "client-ca" : "ca";
    return pem(tls().resolve(name + ".crt"), tls(), name);
  }

  /**
   * kubeadm's own health checks read {@code /readyz} anonymously, so its CA is enough. RKE2 and K3s
   * want an identity: the scheduler's, which is in no group, or failing that the admin's.
   */
  public Pem apiserver() {
    boolean onlyAdmin =
        !Files.exists(tls().resolve("client-scheduler.crt"))
            && Files.exists(tls().resolve("client-admin.crt"));
    return isRancher()
        ? pem(serverCa(), tls(), onlyAdmin ? "client-admin" : "client-scheduler")
        : new Pem(serverCa(), null, null);
  }

  public Pem etcd() {
    Path etcd = tls().resolve("etcd");
    if (isRancher()) {
      return pem(etcd.resolve("server-ca.crt"), etcd, "client");
    }
    Path own = machine.root().resolve("etc/ssl/etcd/ssl");
    // Kubespray can also leave etcd to kubeadm.
    if (distribution == Distribution.KUBEADM
        || (Files.exists(etcd.resolve("ca.crt")) && !Files.exists(own.resolve("ca.pem")))) {
      return pem(etcd.resolve("ca.crt"), etcd, "healthcheck-client");
    }
    // The files bear the inventory's name, which Kubespray makes the host name.
    String host = machine.hostName();
    String brief = host.split("\\.", 2)[0];
    // A host that runs only etcd has no node certificate.
    String node =
        Stream.of("node-" + brief, "node-" + host, "admin-" + brief, "admin-" + host)
            .filter(name -> Files.exists(own.resolve(name + ".pem")))
            .findFirst()
            .orElse("node-" + host);
    return new Pem(
        own.resolve("ca.pem"), own.resolve(node + ".pem"), own.resolve(node + "-key.pem"));
  }

  /** The agents' token, or the server's in a release that writes no other. */
  public Optional<Path> tokenFile() {
    if (!isRancher()) {
      return Optional.empty();
    }
    Path agent = dataDir.resolve("server/agent-token");
    Path server = dataDir.resolve("server/token");
    return Optional.of(!Files.exists(agent) && Files.exists(server) ? server : agent);
  }

  private Path tls() {
    return dataDir.resolve(
        switch (distribution) {
          case RKE2, K3S -> "server/tls";
          case KUBEADM -> "pki";
          case KUBESPRAY -> "ssl";
        });
  }

  private boolean isRancher() {
    return distribution == Distribution.RKE2 || distribution == Distribution.K3S;
  }

  private static Pem pem(Path ca, Path folder, String name) {
    return new Pem(ca, folder.resolve(name + ".crt"), folder.resolve(name + ".key"));
  }
}

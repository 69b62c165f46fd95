package dev.joingate.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out which distribution this machine is a server of, and where that keeps its data. */
final class Detection {
  private Detection() {}

  /**
   * The installation here.
   *
   * @param distribution {@code --distribution}, if given
   * @param dataDir {@code --data-dir}, if given
   */
  static Installation find(
      @Nullable Distribution distribution, @Nullable Path dataDir, Machine machine) {
    Distribution found =
        distribution != null
            ? distribution
            : dataDir == null ? onMachine(machine) : in(dataDir, machine);
    if (dataDir != null) {
      return new Installation(found, dataDir.toAbsolutePath(), machine);
    }
    String moved =
        found.supervisorListener().isEmpty()
            ? ""
            : ServerFiles.rancherSettings(found, machine).getOrDefault("data-dir", "");
    return moved.matches("/[^\\x00]+")
        ? new Installation(found, machine.root().resolve(moved.replaceFirst("^/+", "")), machine)
        : Installation.standard(found, machine);
  }

  private static Distribution onMachine(Machine machine) {
    List<Distribution> rancher =
        Stream.of(Distribution.RKE2, Distribution.K3S)
            .filter(one -> Installation.standard(one, machine).isPresent())
            .toList();
    List<Distribution> servers =
        rancher.stream().filter(one -> Files.exists(find(one, null, machine).serverCa())).toList();
    Installation kubeadm = Installation.standard(Distribution.KUBEADM, machine);
    Distribution flavour = flavourIn(kubeadm.dataDir(), machine);
    // RKE2 and K3s hosts can have /etc/kubernetes too, so it counts only with a CA or on its own.
    List<Distribution> candidates = new ArrayList<>(servers);
    if (Files.exists(Installation.standard(flavour, machine).serverCa())) {
      candidates.add(flavour);
    }
    if (candidates.isEmpty()) {
      candidates.addAll(rancher);
    }
    if (candidates.isEmpty() && (kubeadm.isPresent() || flavour == Distribution.KUBESPRAY)) {
      candidates.add(flavour);
    }
    if (candidates.size() == 1) {
      return candidates.get(0);
    }
    throw undecided(
        candidates.isEmpty()
            ? "no RKE2, K3s, kubeadm or Kubespray server is installed here"
            : "this machine has files of "
                + candidates.stream().map(Distribution::id).collect(Collectors.joining(" and ")));
  }

  private static Distribution in(Path dataDir, Machine machine) {
    if (Files.isDirectory(dataDir.resolve("pki")) || Files.isDirectory(dataDir.resolve("ssl"))) {
      return flavourIn(dataDir, machine);
    }
    for (Distribution one : List.of(Distribution.RKE2, Distribution.K3S)) {
      if (Files.exists(dataDir.resolve("server/tls/client-" + one.id() + "-controller.crt"))) {
        return one;
      }
    }
    String name = String.valueOf(dataDir.toAbsolutePath().normalize().getFileName());
    return Stream.of(Distribution.RKE2, Distribution.K3S)
        .filter(one -> name.contains(one.id()))
        .findFirst()
        .orElseGet(() -> onMachine(machine));
  }

  private static Distribution flavourIn(Path dataDir, Machine machine) {
    boolean kubespray =
        Files.isDirectory(dataDir.resolve("ssl"))
            || Files.isDirectory(machine.root().resolve("etc/ssl/etcd/ssl"));
    return kubespray ? Distribution.KUBESPRAY : Distribution.KUBEADM;
  }

  private static BadConfiguration undecided(String problem) {
    return new BadConfiguration(
        new Origin("this machine"),
        "cannot tell the distribution: " + problem,
        "Run this on a server, or give --distribution, and --data-dir if its data is not in the"
            + " usual place.");
  }
}

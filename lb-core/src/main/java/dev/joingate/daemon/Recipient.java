package dev.joingate.daemon;

import dev.joingate.admin.DaemonKind;
import dev.joingate.config.DaemonAddress;
import dev.joingate.config.Distribution;
import dev.joingate.config.Installation;
import dev.joingate.config.Machine;
import dev.joingate.config.SettingsLoader;
import dev.joingate.control.Declined;
import dev.joingate.control.FileErrors;
import dev.joingate.manifest.PodKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A daemon that a command may mean.
 *
 * @param kind what should be at the address; null if only a file was named, which may be either's
 * @param strict whether a daemon of the other kind at that address is refused
 * @param advice what to do if none is there
 * @param implied it is meant only because the command names no server, so without it the call is
 *     wrong
 * @param cluster the name that it must have among the host's balancers, if any
 */
record Recipient(
    DaemonAddress address,
    @Nullable DaemonKind kind,
    boolean strict,
    String advice,
    boolean implied,
    @Nullable String cluster) {
  private static final String USUAL =
      "Start it, or give its file with --config, its name with --cluster, or --sidecar for a"
          + " sidecar.";

  Recipient(DaemonAddress address, @Nullable DaemonKind kind, boolean strict, String advice) {
    this(address, kind, strict, advice, false, null);
  }

  static Recipient ofCluster(String name, Machine machine) {
    return new Recipient(
        SettingsLoader.locateCluster(name, machine),
        DaemonKind.BALANCER,
        true,
        "Start it with `systemctl start joingate@" + name + "`.",
        false,
        name);
  }

  static Recipient ofOwnServer(Machine machine) {
    return new Recipient(
        SettingsLoader.locateSidecar(null, machine),
        DaemonKind.SIDECAR,
        true,
        "With no SERVER this is for the sidecar on this machine: start that, or name the server.",
        true,
        null);
  }

  /** Best first. The sidecar is a second choice only on a machine with no sign of a balancer. */
  static List<Recipient> of(@Nullable Path file, boolean sidecar, Machine machine) {
    if (sidecar) {
      DaemonAddress address = SettingsLoader.locateSidecar(file, machine);
      return List.of(
          new Recipient(
              address,
              DaemonKind.SIDECAR,
              true,
              "Start the sidecar, or give its file with --config."));
    }
    List<DaemonAddress> found = SettingsLoader.locateEither(file, machine);
    DaemonAddress first = found.get(0);
    if (file != null) {
      return List.of(new Recipient(first, null, false, USUAL));
    }
    if (found.size() == 1) {
      return List.of(new Recipient(first, DaemonKind.BALANCER, true, USUAL));
    }
    return withoutFile(first, found.get(1), machine);
  }

  /** On a machine where no balancer's file is in the usual place. */
  static List<Recipient> withoutFile(DaemonAddress first, DaemonAddress second, Machine machine) {
    Optional<Path> pod = balancerPod(machine);
    if (pod.isPresent()) {
      String advice =
          "The balancer here is the pod in %s. See why it is down, or add --sidecar for the"
              + " sidecar.";
      return List.of(new Recipient(first, DaemonKind.BALANCER, true, advice.formatted(pod.get())));
    }
    // All that shows of a balancer that is run with options, or with a file elsewhere.
    Optional<Path> lock =
        first.stateDirs().stream()
            .filter(folder -> !second.stateDirs().contains(folder))
            .map(StateDir::lockIn)
            .filter(Files::exists)
            .findFirst();
    if (lock.isPresent()) {
      String advice = "%s A balancer has run here; if it is gone for good, delete %s.";
      return List.of(
          new Recipient(first, DaemonKind.BALANCER, false, advice.formatted(USUAL, lock.get())));
    }
    return List.of(
        new Recipient(first, DaemonKind.BALANCER, false, USUAL),
        new Recipient(second, DaemonKind.SIDECAR, false, USUAL));
  }

  Declined absent(String place, IOException why) {
    String nobody =
        "no joingate answers at %s (%s).\n  %s".formatted(place, FileErrors.plain(why), advice);
    return implied
        ? Declined.wrongCall(nobody)
        : Declined.notNow(nobody + " `joingate check` needs no daemon.");
  }

  private static Optional<Path> balancerPod(Machine machine) {
    return Stream.of(Distribution.values())
        .map(distribution -> Installation.detect(distribution.id(), null, machine))
        .flatMap(
            installation ->
                Stream.of(PodKind.BALANCER, PodKind.NODE_LOCAL)
                    .map(pod -> pod.manifestIn(installation)))
        .filter(Files::exists)
        .findFirst();
  }
}

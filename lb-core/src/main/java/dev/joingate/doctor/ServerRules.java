package dev.joingate.doctor;

import dev.joingate.admission.Reason;
import dev.joingate.config.Listener;
import dev.joingate.config.Role;
import dev.joingate.discovery.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The servers that are out for a reason that no other rule has given. */
final class ServerRules {
  private static final Set<Reason> BY_DESIGN = Set.of(Reason.ETCD_ONLY, Reason.DRAINED);

  private ServerRules() {}

  static void apply(Examination exam) {
    List<Listener> listeners = exam.snapshot.settings().listeners();
    List<String> unserved =
        listeners.stream()
            .filter(listener -> lacksServer(exam, listener))
            .map(Listener::name)
            .toList();
    List<String> everyReason = new ArrayList<>();
    for (Server server : exam.snapshot.servers()) {
      List<String> reasons =
          listeners.stream()
              .map(listener -> exam.snapshot.verdict(listener, server))
              .filter(verdict -> !verdict.state().usable())
              .filter(verdict -> !unserved.isEmpty() || !BY_DESIGN.contains(verdict.reason()))
              .map(verdict -> verdict.reason().id() + ": " + verdict.detail())
              .distinct()
              .toList();
      if (reasons.isEmpty()) {
        continue;
      }
      everyReason.add(server.label() + ": " + reasons.get(0));
      // A server that has yet to join is expected to be out.
      if (unserved.isEmpty() && !exam.isExplained(server) && !exam.question.isJoiner(server)) {
        exam.warn(
            Problem.SERVER_OUT,
            server.label() + " is not admitted",
            reasons,
            stepsFor(exam, server));
      }
    }
    if (!unserved.isEmpty()) {
      // The first control-plane server of a split-role cluster joins while no apiserver exists.
      boolean building =
          exam.question.joiner() != null
              && exam.members.haveQuorum()
              && unserved.equals(List.of(Listener.API))
              && exam.snapshot.servers().stream()
                  .allMatch(s -> !s.has(Role.CONTROL_PLANE) || exam.question.isJoiner(s));
      List<Step> steps = new ArrayList<>();
      if (exam.snapshot.servers().stream().anyMatch(server -> lacksSidecar(exam, server))) {
        steps.add(startSidecar("On each server whose sidecar is unreachable"));
      }
      steps.add(
          look(
              exam,
              "Check that " + exam.seen.here() + " can reach those ports. Then, on a server"));
      if (exam.snapshot.settings().bound().stream()
          .map(Listener::name)
          .anyMatch(exam.snapshot.admission()::lastResortWouldHelp)) {
        steps.add(
            Step.of(
                "Meanwhile, to use the servers that were once admitted and still answer, add this"
                    + " to the balancer's configuration:",
                "last-resort = true"));
      }
      exam.find(
          building ? Severity.WARNING : Severity.ERROR,
          Problem.NO_SERVER,
          "no server is admitted on " + String.join(" or ", unserved),
          everyReason,
          steps.toArray(Step[]::new));
    }
  }

  private static Step[] stepsFor(Examination exam, Server server) {
    return new Step[] {
      lacksSidecar(exam, server) ? startSidecar("On that server") : look(exam, "On that server"),
      Step.of("If it is gone for good, take it out of `servers`.")
    };
  }

  private static boolean lacksSidecar(Examination exam, Server server) {
    return exam.snapshot.observations(server).sidecarFailure() != null;
  }

  private static Step startSidecar(String where) {
    return Step.of(
        where + ", start the sidecar and read its log. If it runs, open its port to this machine:",
        "systemctl start joingate-sidecar",
        "journalctl -u joingate-sidecar -n 50");
  }

  private static boolean lacksServer(Examination exam, Listener listener) {
    return exam.snapshot.servers().stream()
        .noneMatch(server -> exam.snapshot.verdict(listener, server).state().usable());
  }

  private static Step look(Examination exam, String where) {
    return exam.fixes.readLog(
        exam.viaSidecars() ? where + ", see that its sidecar runs, and:" : where + ":");
  }
}

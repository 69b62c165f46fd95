package dev.joingate.doctor;

import dev.joingate.admission.Outcome;
import dev.joingate.admission.Reason;
import dev.joingate.config.Addresses;
import dev.joingate.config.Settings;
import dev.joingate.discovery.MemberUrls;
import dev.joingate.discovery.Server;
import dev.joingate.probes.EtcdView;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/** Whether there is one cluster, and whether it has quorum. */
final class ClusterRules {
  private static final String WHICH_IS_WANTED =
      "First make sure which cluster you want, by what kubectl shows on a server of each. A"
          + " restored server looks just like one that founded a cluster by mistake.";

  private ClusterRules() {}

  static void apply(Examination exam) {
    if (exam.snapshot.settings().mode() == Settings.Mode.SIDECAR) {
      exam.skip(
          "other-clusters",
          "with no configuration, only this server's own cluster is known",
          "add --server for each server");
    }
    strangers(exam);
    tie(exam);
    quorum(exam);
  }

  private static void strangers(Examination exam) {
    for (Server server : exam.snapshot.servers()) {
      Outcome foreign = exam.failing(server, Reason.FOREIGN_CLUSTER).orElse(null);
      if (foreign == null) {
        continue;
      }
      exam.explains(server);
      boolean homeWorks = exam.homeWorksWithout(server);
      List<Step> fix = new ArrayList<>();
      if (homeWorks) {
        fix.add(Step.of(WHICH_IS_WANTED));
        fix.add(
            exam.fixes.rejoin(
                "If it is the stray one, give up its data and have it join again", server.label()));
      } else {
        fix.add(
            Step.of(
                "Do not reset or wipe it: no member of home works, so it may hold the only live"
                    + " copy of the cluster."));
      }
      EtcdView view = exam.snapshot.observations(server).etcdView();
      // Only a voter with quorum can be adopted.
      if (view != null && view.quorum()) {
        fix.add(adopt(exam, "If its cluster is the one to serve, as after a restore", server));
      }
      if (!homeWorks) {
        fix.add(exam.fixes.readLog("If home is the one to serve, start its servers. On each:"));
      }
      exam.error(
          Problem.TWO_CLUSTERS,
          server.label() + " is in another cluster than home",
          List.of(foreign.finding()),
          fix.toArray(Step[]::new));
    }
  }

  private static void tie(Examination exam) {
    List<String> evidence = new ArrayList<>();
    List<Step> fix = new ArrayList<>();
    for (Server server : exam.snapshot.servers()) {
      EtcdView view = exam.snapshot.observations(server).etcdView();
      if (view != null && exam.failing(server, Reason.AMBIGUOUS_CLUSTER).isPresent()) {
        exam.explains(server);
        evidence.add(
            "%s: cluster %s, %s, revision %d"
                .formatted(
                    server.label(),
                    view.clusterId(),
                    Doctor.count(view.members().size(), "member"),
                    view.revision()));
        fix.add(adopt(exam, "To serve the cluster of " + server.label(), server));
      }
    }
    if (!evidence.isEmpty()) {
      List<String> unread =
          exam.snapshot.servers().stream()
              .filter(server -> exam.failing(server, Reason.UNTRUSTED_CERTIFICATE).isPresent())
              .map(Server::label)
              .toList();
      unread.forEach(label -> evidence.add(label + ": not trusted, so its cluster is unknown"));
      if (!unread.isEmpty()) {
        String elsewhere = " If it is the cluster of %s, run doctor there and follow its advice.";
        fix.add(0, Step.of(WHICH_IS_WANTED + elsewhere.formatted(String.join(", ", unread))));
      }
      fix.add(
          exam.fixes.rejoin(
              "Once the adopted cluster serves, have the other cluster's servers join again",
              "each of those"));
      exam.error(
          Problem.TWO_CLUSTERS,
          "separate clusters have an equal claim to be home",
          evidence,
          fix.toArray(Step[]::new));
    }
  }

  private static void quorum(Examination exam) {
    List<Member> voters = exam.members.voters();
    if (exam.members.haveQuorum() || voters.stream().allMatch(voter -> voter.view() == null)) {
      return;
    }
    voters.forEach(voter -> exam.explains(voter.server()));
    exam.error(
        Problem.NO_QUORUM,
        "etcd has no quorum: it needs %d of its %d voters"
            .formatted(voters.size() / 2 + 1, voters.size()),
        voters.stream()
            .map(
                voter ->
                    voter.label()
                        + ": "
                        + (voter.view() == null ? voter.silence() : "answers, but cannot read"))
            .toList(),
        exam.fixes.readLog("Bring the missing voters back; that loses nothing. On each:"),
        exam.fixes.regainQuorum());
  }

  private static Step adopt(Examination exam, String when, Server server) {
    String name = Step.word(nameOnOtherMachines(exam, server));
    Settings.Mode mode = exam.snapshot.settings().mode();
    String onBalancer =
        "joingate adopt "
            + name
            + (mode == Settings.Mode.SIDECAR ? "" : exam.question.daemonOptions());
    // A server that was given --server probes directly, whatever the balancers do.
    return mode == Settings.Mode.DIRECT && exam.question.dataDir() == null
        ? Step.of(when + ", on each balancer:", onBalancer)
        : Step.of(
            when
                + ", run the command with --sidecar on that server. Balancers follow that unless"
                + " their home works; if it does, also run the other command on each balancer:",
            onBalancer,
            "joingate adopt --sidecar " + name);
  }

  /** A server knows itself as 127.0.0.1, and its etcd member by the address that others use. */
  private static String nameOnOtherMachines(Examination exam, Server server) {
    EtcdView view = exam.snapshot.observations(server).etcdView();
    if (view == null || !isLoopback(server.id())) {
      return server.id();
    }
    return view.members().stream()
        .filter(member -> member.id().equals(view.memberId()))
        .flatMap(member -> MemberUrls.hosts(member).stream())
        .filter(host -> !isLoopback(host))
        .findFirst()
        .orElse(server.id());
  }

  private static boolean isLoopback(String host) {
    return Addresses.literal(host).filter(InetAddress::isLoopbackAddress).isPresent();
  }
}

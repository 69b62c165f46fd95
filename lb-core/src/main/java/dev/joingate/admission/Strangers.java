package dev.joingate.admission;

import dev.joingate.config.Settings;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Observation;
import dev.joingate.monitor.Observations;
import dev.joingate.probes.Failure;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A server that founds a cluster by mistake makes new CAs too. A joingate that trusts those cannot
 * read the real cluster, and sees only strange certificates. So it counts their servers as one
 * rival group.
 */
final class Strangers {
  private Strangers() {}

  /** Whether they are as many as the group, which then is not the largest. */
  static boolean rival(Group group, Electorate electorate, Evidence evidence) {
    return beside(group, electorate, evidence).size() >= group.ids().size();
  }

  /** What stands against a server whose group they keep from being home, if they do. */
  static @Nullable Outcome objection(Server server, Ruling ruling, Evidence evidence) {
    Home known = ruling.lineage().history().home();
    if (ruling.undecided() || (known != null && !known.provisional())) {
      return null;
    }
    Group group =
        ruling.groups().stream()
            .filter(one -> one.at(server.id()).isPresent())
            .findFirst()
            .orElse(null);
    if (group == null) {
      return null;
    }
    Electorate electorate = new Electorate(ruling.lineage(), evidence);
    List<String> strangers = beside(group, electorate, evidence);
    int lead = strangers.size() - group.ids().size();
    if (known == null ? lead < 0 : !electorate.isMost(strangers.size())) {
      return null;
    }
    return Outcome.no(
        lead > 0 ? Reason.FOREIGN_CLUSTER : Reason.AMBIGUOUS_CLUSTER,
        "its CA does not vouch for %s; if this is the cluster to serve, run: joingate adopt %s%s"
            .formatted(
                String.join(", ", strangers),
                evidence.settings().mode() == Settings.Mode.SIDECAR ? "--sidecar " : "",
                server.id()));
  }

  /** One of the group's own members with a bad certificate is none. */
  private static List<String> beside(Group group, Electorate electorate, Evidence evidence) {
    if (!evidence.settings().ownAuthority()) {
      return List.of();
    }
    return electorate.outside(group).stream()
        .filter(server -> isUntrusted(evidence.of(server)))
        .map(Server::id)
        .toList();
  }

  private static boolean isUntrusted(Observations seen) {
    return Stream.<@Nullable Observation<?>>of(seen.apiserver(), seen.etcd())
        .map(probe -> probe == null ? null : probe.fact().failure())
        .anyMatch(
            failure -> failure != null && failure.kind() == Failure.Kind.UNTRUSTED_CERTIFICATE);
  }
}

package dev.joingate.doctor;

import dev.joingate.admission.Reason;
import dev.joingate.admission.Verdict;
import dev.joingate.config.Listener;
import dev.joingate.control.Snapshot;
import dev.joingate.discovery.Server;
import dev.joingate.probes.Failure;
import dev.joingate.probes.PortFact;
import dev.joingate.probes.ShownCertificate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Where the balancer behind the endpoint sends connections, as told by the certificates shown. */
final class EndpointRules {
  private final Examination exam;
  private final Listener listener;
  private final Sightings.Samples samples;

  private EndpointRules(Examination exam, Listener listener, Sightings.Samples samples) {
    this.exam = exam;
    this.listener = listener;
    this.samples = samples;
  }

  static void apply(Examination exam) {
    if (exam.question.endpoint() == null) {
      exam.skip(
          "endpoint",
          "the address that clients use, its balancer, and its name in the certificates",
          "add --endpoint ADDRESS");
    } else if (exam.seen.endpoint().isEmpty()) {
      exam.skip(
          "endpoint", "no server answers to compare it with", "run doctor again when one does");
    }
    for (Listener listener : exam.snapshot.settings().listeners()) {
      Sightings.Samples samples = exam.seen.endpoint().get(listener.name());
      if (samples != null) {
        new EndpointRules(exam, listener, samples).judge();
      }
    }
  }

  private void judge() {
    Map<ShownCertificate, Integer> reached = new LinkedHashMap<>();
    List<String> failures = new ArrayList<>();
    for (PortFact connection : samples.connections()) {
      if (connection.certificate() != null) {
        reached.merge(connection.certificate(), 1, Integer::sum);
      } else if (connection.failure() != null) {
        failures.add(connection.failure().detail());
      }
    }
    if (!failures.isEmpty()) {
      exam.error(
          Problem.ENDPOINT_UNREACHABLE,
          "%s to %s failed, from %s"
              .formatted(share(failures.size()), samples.address(), exam.seen.here()),
          failures.stream().distinct().toList(),
          reached.isEmpty()
              ? Step.of(
                  "Check that a balancer listens there on that port, and has a server to send to.")
              : gate());
    }
    reached.forEach(this::judge);
    boolean couldMislead =
        exam.snapshot.servers().stream()
            .filter(server -> !isAdmitted(server))
            .map(server -> exam.seen.certificate(listener.name(), server.id()))
            .anyMatch(shown -> shown != null && !reached.containsKey(shown));
    if (couldMislead && reached.size() == 1 && admitted().size() > 1) {
      skip(
          "every connection reached the same server, so other clients may be sent elsewhere",
          "run doctor from another machine too");
    }
  }

  private void judge(ShownCertificate shown, int times) {
    List<Server> owners =
        exam.snapshot.servers().stream().filter(server -> shows(server.id(), shown)).toList();
    List<Server> out = owners.stream().filter(server -> !isAdmitted(server)).toList();
    Question.Joiner joiner = exam.question.joiner();
    boolean joiners =
        joiner != null
            && exam.snapshot.servers().stream().noneMatch(exam.question::isJoiner)
            && shows(joiner.host(), shown);
    if (out.size() < owners.size()) {
      if (joiners || !out.isEmpty()) {
        skip(
            "admitted servers share a certificate with one that is not admitted",
            "look in the balancer's own status, or have it check `joingate sidecar`");
      }
      return;
    }
    String who =
        !out.isEmpty()
            ? out.stream().map(this::standing).collect(Collectors.joining(" or "))
            : joiners
                ? "the joining server itself"
                : "an unlisted server, whose certificate is for " + shown.listed();
    if (CertificateRules.isForeign(exam, listener.name(), shown)
        || out.stream().anyMatch(one -> exam.failing(one, Reason.FOREIGN_CLUSTER).isPresent())) {
      exam.error(
          Problem.ENDPOINT_OTHER_CLUSTER,
          samples.address() + " leads to another cluster",
          List.of(share(times) + " reached " + who, "its issuer is " + shown.issuer()),
          Step.of(
              "Take that server out of the balancer's pool. A balancer must not end TLS itself."),
          gate());
    } else if (owners.isEmpty() && !joiners && anyIsUnread()) {
      skip(
          "a certificate was shown that may belong to a server that could not be read",
          "open the servers' own ports to " + exam.seen.here());
    } else {
      exam.error(
          Problem.ENDPOINT_UNADMITTED_SERVER,
          samples.address() + " sends connections to a server that is not admitted",
          List.of(share(times) + " reached " + who),
          gate());
    }
  }

  private Step gate() {
    return Step.of(
        "Keep servers out of that balancer's pool until they have joined: put joingate at that"
            + " address, or run `joingate sidecar` on each server and have the balancer check",
        "http://SERVER:9351/check/" + listener.name());
  }

  private void skip(String why, String enable) {
    exam.skip("endpoint-routing", samples.address() + ": " + why, enable);
  }

  private String share(int count) {
    return count + " of " + Doctor.count(samples.connections().size(), "connection");
  }

  private String standing(Server server) {
    return server.label() + ", which is " + exam.snapshot.verdict(listener, server).reason().id();
  }

  private boolean shows(String serverId, ShownCertificate shown) {
    return shown.equals(exam.seen.certificate(listener.name(), serverId));
  }

  /** A drain is this joingate's own business, and no fault of another balancer. */
  private boolean isAdmitted(Server server) {
    Verdict verdict = exam.snapshot.verdict(listener, server);
    return verdict.state().usable() || verdict.reason() == Reason.DRAINED;
  }

  private List<Server> admitted() {
    return exam.snapshot.servers().stream().filter(this::isAdmitted).toList();
  }

  /** A port that refuses shows nobody a certificate, but a silent one may be open to others. */
  private boolean anyIsUnread() {
    return exam.snapshot.servers().stream()
        .map(server -> exam.seen.ports().get(new Snapshot.Place(listener.name(), server.id())))
        .anyMatch(
            fact ->
                fact != null
                    && fact.certificate() == null
                    && (exam.viaSidecars()
                        || fact.failure() == null
                        || fact.failure().kind() != Failure.Kind.REFUSED));
  }
}

package dev.joingate.doctor;

import static java.util.Objects.requireNonNull;

import dev.joingate.admission.Admission;
import dev.joingate.admission.Evidence;
import dev.joingate.admission.History;
import dev.joingate.config.Machine;
import dev.joingate.config.Settings;
import dev.joingate.config.SettingsLoader;
import dev.joingate.control.Snapshot;
import dev.joingate.control.Snapshot.Place;
import dev.joingate.discovery.Membership;
import dev.joingate.discovery.Roster;
import dev.joingate.discovery.Server;
import dev.joingate.discovery.Surroundings;
import dev.joingate.monitor.Observation;
import dev.joingate.monitor.Observations;
import dev.joingate.probes.ApiserverFact;
import dev.joingate.probes.ClockOffset;
import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Fact;
import dev.joingate.probes.Failure;
import dev.joingate.probes.NodeList;
import dev.joingate.probes.NodeList.Sample;
import dev.joingate.probes.NodeList.ServerNode;
import dev.joingate.probes.NodesFact;
import dev.joingate.probes.PortFact;
import dev.joingate.probes.ShownCertificate;
import dev.joingate.probes.ShownCertificate.Signer;
import dev.joingate.probes.SidecarFact;
import dev.joingate.probes.SidecarReport;
import dev.joingate.probes.SupervisorFact;
import dev.joingate.probes.credentials.CredentialState;
import dev.joingate.routing.Table;
import dev.joingate.simulation.FakeDns;
import dev.joingate.simulation.Simulation;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Three healthy servers as plain facts, for a test to spoil. Admission is the real one. */
final class Ward {
  static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  static final String ENDPOINT = "k8s.example.net";
  static final Failure REFUSED = new Failure(Failure.Kind.REFUSED, "connection refused");
  static final Failure SILENT = new Failure(Failure.Kind.SILENT, "no answer");
  private static final long SECOND = 1_000_000_000;

  final Bed a = new Bed(1);
  final Bed b = new Bed(2);
  final Bed c = new Bed(3);
  final List<Bed> beds = new ArrayList<>(List.of(a, b, c));
  final List<EtcdView.Alarm> alarms = new ArrayList<>();
  final List<PortFact> reached = new ArrayList<>();
  String distribution = "rke2";
  String moreSettings = "";
  String onMachine = "198.51.100.100";
  boolean sidecars;
  Question.@Nullable Joiner joiner;
  @Nullable String endpoint = ENDPOINT;
  @Nullable Long quota;
  Set<String> here = Set.of("198.51.100.100");
  CredentialState credentials = new CredentialState(true, List.of(), List.of(), Set.of());
  Sample uninitialized = Sample.NONE;
  Sample withoutProviderId = Sample.NONE;
  @Nullable Boolean cloudController;
  @Nullable Failure nodesFailure;

  /** One server. */
  static final class Bed {
    final String name;
    final String address;
    final String id;
    String memberName;
    String peerUrl;
    String roles = "etcd, control-plane";
    String cluster = "c1";
    boolean listed = true;
    boolean learner;
    boolean quorum = true;
    boolean peerPortOpen = true;
    @Nullable Failure failure;
    int readyz = 200;
    long raftIndex = 1000;
    long mebibytes = 10;
    long aheadMillis;
    ShownCertificate certificate;
    @Nullable ServerNode node;

    Bed(int number) {
      name = "m" + number;
      address = "198.51.100." + number;
      id = "e" + number;
      memberName = name + "-0000abcd";
      peerUrl = "https://" + address + ":2380";
      certificate = certificate(ENDPOINT, 300, Signer.OUR_CA);
      node = new ServerNode(name, List.of(address), true, true, memberName);
    }

    ShownCertificate certificate(String forName, int daysLeft, Signer signer) {
      return new ShownCertificate(
          name,
          List.of(address),
          List.of(forName),
          signer == Signer.OTHER_CA ? "CN=other" : "CN=ours",
          NOW.plus(Duration.ofDays(daysLeft)),
          signer);
    }

    void show(String forName, int daysLeft, Signer signer) {
      certificate = certificate(forName, daysLeft, signer);
    }

    boolean sidecarStopped;

    void stop() {
      failure = REFUSED;
      peerPortOpen = false;
    }

    EtcdMember member() {
      return new EtcdMember(
          id, memberName, learner, List.of(peerUrl), List.of("https://" + address + ":2379"));
    }
  }

  Bed add() {
    Bed bed = new Bed(beds.size() + 1);
    beds.add(bed);
    return bed;
  }

  Bed addLearner() {
    Bed bed = add();
    bed.learner = true;
    bed.node = null;
    return bed;
  }

  void alone() {
    beds.retainAll(List.of(a));
  }

  void joining(String host, @Nullable String name) {
    joiner = new Question.Joiner(host, Set.of(host), name);
  }

  void endpointReaches(Bed... some) {
    for (Bed bed : some) {
      reached.add(new PortFact(null, shown(bed), null));
    }
  }

  Diagnosis diagnose() {
    Snapshot snapshot = snapshot();
    Question question = new Question(joiner, endpoint, quota, " --config my.conf");
    Map<Place, PortFact> ports = new HashMap<>();
    Map<String, PortFact> peers = new HashMap<>();
    for (Bed bed : beds) {
      boolean silent = REFUSED.equals(bed.failure) || SILENT.equals(bed.failure);
      ClockOffset clock = new ClockOffset(bed.aheadMillis - 500, bed.aheadMillis + 500);
      ports.put(
          new Place("api", bed.address),
          silent
              ? PortFact.failed(requireNonNull(bed.failure))
              : new PortFact(null, shown(bed), sidecars ? null : clock));
      if (Doctor.peerUrlsToTry(snapshot, question).contains(bed.peerUrl)) {
        peers.put(bed.peerUrl, bed.peerPortOpen ? PortFact.OPEN : PortFact.failed(REFUSED));
      }
    }
    List<ServerNode> nodes = beds.stream().flatMap(bed -> Stream.ofNullable(bed.node)).toList();
    NodeList list =
        new NodeList(nodes.size(), nodes, uninitialized, withoutProviderId, cloudController);
    return Doctor.examine(
        snapshot,
        question,
        new Sightings(
            "lb1",
            here,
            credentials,
            ports,
            Map.of("api", new Sightings.Samples(ENDPOINT + ":6443", reached)),
            peers,
            Doctor.serverToAsk(snapshot).isEmpty()
                ? null
                : new NodesFact(nodesFailure, nodesFailure == null ? list : null)));
  }

  private ShownCertificate shown(Bed bed) {
    ShownCertificate own = bed.certificate;
    return !sidecars
        ? own
        : new ShownCertificate(
            own.fingerprint(),
            own.addresses(),
            own.dnsNames(),
            own.issuer(),
            own.notAfter(),
            Signer.UNKNOWN);
  }

  private Snapshot snapshot() {
    String hocon =
        beds.stream()
                .map(
                    bed ->
                        "{ address = \"%s\", name = %s, roles = [%s] }"
                            .formatted(bed.address, bed.name, bed.roles))
                .collect(
                    Collectors.joining(
                        ", ", "distribution = " + distribution + "\nservers = [", "]\n"))
            + moreSettings;
    Path root = Path.of("/nonexistent");
    Settings settings =
        sidecars
            ? SettingsLoader.parse(
                hocon + "\nevidence = sidecar",
                root.resolve("f"),
                new Machine(root, Map.of(), "lb1"))
            : Simulation.settings(hocon);
    Surroundings around = new Surroundings(Map.of(), Set.of(FakeDns.address(onMachine)));
    List<Server> servers = Roster.assemble(settings, around, Membership.NONE).servers();
    Admission admission = Admission.start(History.NONE);
    for (long now = SECOND; ; now += SECOND) {
      Map<String, Observations> seen = new HashMap<>();
      for (Bed bed : beds) {
        seen.put(bed.address, observe(bed, now));
      }
      Evidence evidence =
          new Evidence(settings, servers, around, seen, Map.of(), Set.of("ca"), now);
      admission = admission.next(evidence);
      if (now == 3 * SECOND) {
        return new Snapshot(evidence, admission, Table.EMPTY, NOW, Map.of(), List.of(), true);
      }
    }
  }

  private Observations observe(Bed bed, long now) {
    Failure failure = bed.sidecarStopped ? REFUSED : bed.failure;
    SidecarReport report =
        new SidecarReport(
            1,
            NOW.toEpochMilli() + bed.aheadMillis,
            distribution,
            List.of("etcd", "control-plane"),
            Set.of("ca"),
            null,
            null,
            null);
    return new Observations(
        at(now, new ApiserverFact(failure, bed.readyz, List.of())),
        bed.roles.contains("etcd")
            ? at(now, new EtcdFact(failure, failure == null ? view(bed) : null))
            : null,
        at(now, new SupervisorFact(failure, SupervisorFact.Latch.PASSED, "")),
        sidecars ? at(now, new SidecarFact(failure, failure == null ? report : null)) : null);
  }

  private EtcdView view(Bed bed) {
    List<EtcdMember> members =
        beds.stream()
            .filter(one -> one.listed && one.cluster.equals(bed.cluster))
            .map(Bed::member)
            .toList();
    long bytes = bed.mebibytes << 20;
    return new EtcdView(
        "session",
        bed.cluster,
        bed.id,
        bed.learner,
        bed.quorum ? "e1" : "",
        bed.quorum && !bed.learner,
        100,
        bed.learner ? List.of() : members,
        alarms,
        new EtcdView.Storage("3.5.16", bed.raftIndex, bed.raftIndex, bytes, bytes / 2));
  }

  private static <F extends Fact> Observation<F> at(long now, F fact) {
    return new Observation<>(fact, now - 1000, now, now + SECOND, SECOND);
  }
}

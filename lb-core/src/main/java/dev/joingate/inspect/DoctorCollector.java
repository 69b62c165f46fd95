package dev.joingate.inspect;

import dev.joingate.config.Addresses;
import dev.joingate.config.Installation;
import dev.joingate.config.Listener;
import dev.joingate.config.Machine;
import dev.joingate.config.Role;
import dev.joingate.config.ServerEntry;
import dev.joingate.config.Settings;
import dev.joingate.control.Declined;
import dev.joingate.control.Snapshot;
import dev.joingate.control.Snapshot.Place;
import dev.joingate.daemon.Preflight;
import dev.joingate.daemon.ProbeProgress;
import dev.joingate.discovery.MemberUrls;
import dev.joingate.discovery.Server;
import dev.joingate.doctor.Diagnosis;
import dev.joingate.doctor.Doctor;
import dev.joingate.doctor.Question;
import dev.joingate.doctor.Sightings;
import dev.joingate.monitor.Observation;
import dev.joingate.monitor.Observations;
import dev.joingate.probes.Failure;
import dev.joingate.probes.NodesFact;
import dev.joingate.probes.PortFact;
import dev.joingate.probes.Target;
import dev.joingate.probes.credentials.CredentialState;
import dev.joingate.probes.credentials.CredentialStore;
import dev.joingate.probes.credentials.Identity;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what doctor judges beyond the daemon's own probes: a read of each port. A port that gave
 * its probe no answer is not tried again, so each timeout is waited out only once.
 */
final class DoctorCollector implements AutoCloseable {
  private static final Duration EACH_PAGE = Duration.ofSeconds(10);

  private final Settings settings;
  private final Machine machine;
  private final @Nullable CredentialStore store;
  private final @Nullable Identity etcd;
  private final ApiAccess api;
  private final PortChecks portChecks;

  DoctorCollector(Settings settings, Machine machine, @Nullable Path kubeconfig) {
    this.settings = settings;
    this.machine = machine;
    // With sidecars the store holds their CA, which is not the cluster's.
    store = settings.mode() == Settings.Mode.VIA_SIDECARS ? null : Preflight.credentials(settings);
    Identity own = store == null ? null : store.apiserver().value();
    etcd = store == null ? null : store.etcd().value();
    api = new ApiAccess(kubeconfig, own, settings.distribution(), machine);
    portChecks = new PortChecks(own == null ? null : own.authority(), settings.probing().timeout());
  }

  Diagnosis diagnose(DoctorRequest request, Snapshot snapshot, CredentialState credentials) {
    Map<Place, CompletableFuture<PortFact>> ports = new HashMap<>();
    Map<String, CompletableFuture<Sightings.Samples>> samples = new HashMap<>();
    String joining = request.joining();
    String endpoint = request.endpoint();
    CompletableFuture<List<InetAddress>> joiner =
        joining == null
            ? CompletableFuture.completedFuture(List.of())
            : portChecks.resolve(joining);
    if (endpoint != null
        && ProbeProgress.probes(snapshot)
            .anyMatch(probe -> ProbeProgress.failureToAnswer(probe) == null)) {
      for (Listener listener : clientListeners()) {
        samples.put(
            listener.name(), portChecks.sample(endpoint, port(request.endpointPort(), listener)));
        if (joining != null) {
          ports.put(
              new Place(listener.name(), joining), portChecks.read(joining, listener.serverPort()));
        }
      }
    }
    Question question =
        new Question(
            joining == null ? null : joiner(joining, joiner.join(), request.name()),
            endpoint,
            request.quota(),
            request.options(),
            request.daemonOptions(),
            dataDir());
    snapshot.servers().forEach(server -> read(snapshot, server, ports));
    Map<String, CompletableFuture<PortFact>> peers = new HashMap<>();
    for (String url : Doctor.peerUrlsToTry(snapshot, question)) {
      MemberUrls.parse(url).ifPresent(peer -> peers.put(url, portChecks.connect(peer)));
    }
    NodesFact listed =
        Doctor.serverToAsk(snapshot)
            .map(s -> api.nodes(new Target(s.endpoint(Listener.API), s.aliases(), EACH_PAGE)))
            .orElse(null);
    return Doctor.examine(
        snapshot,
        question,
        new Sightings(
            machine.hostName(),
            Machine.addresses().stream().map(Addresses::text).collect(Collectors.toSet()),
            credentials,
            PortChecks.joined(ports),
            PortChecks.joined(samples),
            PortChecks.joined(peers),
            listed,
            new ComparisonReader(snapshot, store, api, portChecks).read(partner(request))));
  }

  @Override
  public void close() {
    portChecks.close();
  }

  /** The data folder, if this machine is a server of the configured distribution. */
  private @Nullable String dataDir() {
    Installation here = Installation.detect(settings.distribution().id(), null, machine);
    return here.isPresent() ? here.dataDir().toString() : null;
  }

  private @Nullable InetSocketAddress partner(DoctorRequest request) {
    String host = request.partner();
    int port = Objects.requireNonNullElse(request.partnerPort(), settings.adminBind().getPort());
    return host == null ? null : InetSocketAddress.createUnresolved(host, port);
  }

  private void read(
      Snapshot snapshot, Server server, Map<Place, CompletableFuture<PortFact>> into) {
    Observations seen = snapshot.observations(server);
    // Behind a silent sidecar nobody has asked the ports, and only they show that the server lives.
    boolean asked = seen.sidecarFailure() == null;
    for (Listener listener : clientListeners()) {
      String name = listener.name();
      boolean supervisor = settings.distribution().supervisorListener().equals(Optional.of(name));
      if (supervisor || server.has(Role.CONTROL_PLANE)) {
        Observation<?> probe = supervisor ? seen.supervisor() : seen.apiserver();
        Supplier<CompletableFuture<PortFact>> read =
            () -> portChecks.read(server.endpoint(name), supervisor ? "/ping" : "/livez/ping");
        into.put(new Place(name, server.id()), asked ? ifAnswered(probe, read) : read.get());
      }
    }
    Identity identity = etcd;
    if (identity != null && server.has(Role.ETCD) && !settings.externalDatastore()) {
      into.put(
          new Place(ServerEntry.ETCD_PORT, server.id()),
          ifAnswered(seen.etcd(), () -> portChecks.readEtcd(server, identity)));
    }
  }

  private static CompletableFuture<PortFact> ifAnswered(
      @Nullable Observation<?> probe, Supplier<CompletableFuture<PortFact>> read) {
    Failure failure = ProbeProgress.failureToAnswer(probe);
    return failure == null
        ? read.get()
        : CompletableFuture.completedFuture(PortFact.failed(failure));
  }

  /** Further listeners may speak anything, or insist on a client certificate. */
  private List<Listener> clientListeners() {
    return settings.listeners().stream()
        .filter(one -> one.name().equals(Listener.API) || one.name().equals(Listener.REGISTRATION))
        .toList();
  }

  /** A port in the option is the API's, unless it is plainly the one for registration. */
  private int port(@Nullable Integer given, Listener listener) {
    boolean forApi =
        clientListeners().stream()
            .filter(one -> one.name().equals(Listener.REGISTRATION))
            .noneMatch(one -> Objects.equals(given, one.bind().getPort()));
    return given != null && forApi && listener.name().equals(Listener.API)
        ? given
        : listener.bind().getPort();
  }

  private static Question.Joiner joiner(
      String host, List<InetAddress> addresses, @Nullable String name) {
    if (addresses.isEmpty()) {
      throw Declined.wrongCall("--joining " + host + " does not resolve; give its IP address");
    }
    Set<String> aliases = new HashSet<>(Set.of(host));
    addresses.forEach(address -> aliases.add(Addresses.text(address)));
    return new Question.Joiner(host, aliases, name);
  }
}

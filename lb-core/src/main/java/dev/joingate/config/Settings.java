package dev.joingate.config;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.probes.ApiserverFact;
import dev.joingate.probes.credentials.CredentialFiles;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * A whole, valid configuration. {@code reference.conf} describes each key.
 *
 * @param credentials with sidecars, just their CA in the apiserver's place, or null for plain HTTP
 * @param serversOwnCa etcd's CA is read from where a server keeps its own
 * @param stateDirs where state may live, best first: the configured folder alone, or the default
 *     and then the user's own
 * @param listeners {@code api} first, then {@code registration} if there is one, then the rest
 * @param files every file that was read, includes too
 * @param origins where each setting was written, by its path, for errors found after loading
 * @param ownServer null but on a sidecar
 */
public record Settings(
    Distribution distribution,
    List<ServerEntry> servers,
    boolean externalDatastore,
    @Nullable CredentialFiles credentials,
    boolean serversOwnCa,
    List<Path> stateDirs,
    List<Listener> listeners,
    InetSocketAddress adminBind,
    Probing probing,
    Discovering discovery,
    Relaying relaying,
    Mode mode,
    Checking checks,
    boolean jsonLogs,
    List<Path> files,
    Map<String, Origin> origins,
    @Nullable OwnServer ownServer,
    Host host) {
  public Settings {
    servers = List.copyOf(servers);
    stateDirs = List.copyOf(stateDirs);
    listeners = List.copyOf(listeners);
    files = List.copyOf(files);
    origins = Map.copyOf(origins);
  }

  public Settings(
      Distribution distribution,
      List<ServerEntry> servers,
      boolean externalDatastore,
      @Nullable CredentialFiles credentials,
      boolean serversOwnCa,
      List<Path> stateDirs,
      List<Listener> listeners,
      InetSocketAddress adminBind,
      Probing probing,
      Discovering discovery,
      Relaying relaying,
      Mode mode,
      Checking checks,
      boolean jsonLogs,
      List<Path> files,
      Map<String, Origin> origins) {
    this(
        distribution,
        servers,
        externalDatastore,
        credentials,
        serversOwnCa,
        stateDirs,
        listeners,
        adminBind,
        probing,
        discovery,
        relaying,
        mode,
        checks,
        jsonLogs,
        files,
        origins,
        null,
        Host.PLAIN);
  }

  public Origin origin(String path) {
    return origins.getOrDefault(path, Origin.DEFAULT);
  }

  /** The setting behind a credential file, or plain {@code credentials} for any other path. */
  public Named originOf(Path file) {
    String key =
        credentialKeys().entrySet().stream()
            .filter(entry -> entry.getValue().equals(file))
            .map(Map.Entry::getKey)
            .findFirst()
            .orElse("credentials");
    return new Named(key, origin(key));
  }

  /** The same, with discovery on. */
  public Settings discovering() {
    Discovering on = new Discovering(true, discovery.dnsInterval());
    return new Settings(
        distribution,
        servers,
        externalDatastore,
        credentials,
        serversOwnCa,
        stateDirs,
        listeners,
        adminBind,
        probing,
        on,
        relaying,
        mode,
        checks,
        jsonLogs,
        files,
        origins,
        ownServer,
        host);
  }

  /** The same cluster, as the sidecars on these servers report it over plain HTTP. */
  @API(status = INTERNAL)
  public Settings viaSidecars(List<ServerEntry> asked) {
    return new Settings(
        distribution,
        asked,
        externalDatastore,
        null,
        false,
        stateDirs,
        listeners,
        adminBind,
        probing,
        discovery,
        relaying,
        Mode.VIA_SIDECARS,
        checks,
        jsonLogs,
        mode == Mode.SIDECAR ? List.of() : files,
        origins,
        null,
        host);
  }

  /** The listeners that this process serves. A sidecar only judges servers for them. */
  public List<Listener> bound() {
    return mode == Mode.SIDECAR ? List.of() : listeners;
  }

  /** Whether the listener's connections go to the distribution's supervisor. */
  public boolean leadsToSupervisor(Listener listener) {
    return distribution
        .supervisorListener()
        .map(Listener.Purpose::named)
        .equals(Optional.of(listener.purpose()));
  }

  private Map<String, Path> credentialKeys() {
    if (credentials == null) {
      return Map.of();
    }
    return mode == Mode.VIA_SIDECARS && credentials.apiserver() instanceof CredentialFiles.Pem pem
        ? Map.of("credentials.sidecar-ca", pem.ca())
        : CredentialSettings.byKey(credentials);
  }

  /**
   * What a balancer shares its host with.
   *
   * @param cluster the name that it has among the host's balancers; null for the one with none
   * @param freeBind a bind may name an address that the host does not hold
   */
  @API(status = INTERNAL)
  public record Host(@Nullable String cluster, List<TcpPool> pools, boolean freeBind) {
    static final Host PLAIN = new Host(null, List.of(), false);

    public Host {
      pools = List.copyOf(pools);
    }

    /** What a command needs in order to reach this balancer, with a space before it. */
    public String option() {
      return cluster == null ? "" : " --cluster " + cluster;
    }
  }

  /** What this process is. */
  public enum Mode {
    /** A balancer that probes the servers itself. */
    DIRECT,
    /** A balancer that reads its servers' sidecars. */
    VIA_SIDECARS,
    /** A sidecar: it probes, and relays nothing. */
    SIDECAR
  }

  /**
   * The endpoints for other balancers; each is off where it is null.
   *
   * @param tcpListener the listener that {@code tcpBind} follows; null for all of them
   * @param tls the certificate and key for {@code bind}
   */
  public record Checking(
      @Nullable InetSocketAddress bind,
      @Nullable InetSocketAddress agentBind,
      @Nullable InetSocketAddress tcpBind,
      @Nullable String tcpListener,
      CredentialFiles.@Nullable Pem tls) {}

  /** A setting's path, such as {@code credentials.etcd.key}, and where it got its value. */
  public record Named(String key, Origin origin) {}

  /**
   * How often and how patiently servers are asked.
   *
   * @param ignoredChecks the {@code /readyz} checks that count only for registrations
   */
  public record Probing(
      Duration interval,
      Duration lateAfter,
      Duration timeout,
      int etcdPort,
      int sidecarPort,
      Set<String> ignoredChecks,
      Duration heartbeat) {
    /** The shortest heartbeat that a sidecar grants. */
    public static final Duration FASTEST_HEARTBEAT = Duration.ofMillis(250);

    public Probing {
      ignoredChecks = Set.copyOf(ignoredChecks);
    }

    public Probing(
        Duration interval,
        Duration lateAfter,
        Duration timeout,
        int etcdPort,
        int sidecarPort,
        Set<String> ignoredChecks) {
      this(interval, lateAfter, timeout, etcdPort, sidecarPort, ignoredChecks, FASTEST_HEARTBEAT);
    }

    public Probing(
        Duration interval, Duration lateAfter, Duration timeout, int etcdPort, int sidecarPort) {
      this(interval, lateAfter, timeout, etcdPort, sidecarPort, Set.of());
    }

    /** Whether the apiserver is not ready, and only ignored checks are the cause. */
    public boolean ignoresAllOf(ApiserverFact fact) {
      return !fact.failingChecks().isEmpty() && ignoredChecks.containsAll(fact.failingChecks());
    }
  }

  /** How the list of servers follows etcd and DNS. */
  public record Discovering(boolean enabled, Duration dnsInterval) {}

  /**
   * How connections are treated.
   *
   * @param maxPerSource 0 for no limit
   * @param proxyProtocolFrom the sources that must send a PROXY header
   */
  public record Relaying(
      boolean keepWhenUnverifiable,
      Duration drainTimeout,
      Duration shutdownTimeout,
      int maxConnections,
      int maxPerSource,
      List<Network> proxyProtocolFrom,
      boolean connectionLog,
      boolean lastResort) {
    public Relaying {
      proxyProtocolFrom = List.copyOf(proxyProtocolFrom);
    }

    public Relaying(
        boolean keepWhenUnverifiable,
        Duration drainTimeout,
        Duration shutdownTimeout,
        int maxConnections,
        int maxPerSource,
        List<Network> proxyProtocolFrom,
        boolean connectionLog) {
      this(
          keepWhenUnverifiable,
          drainTimeout,
          shutdownTimeout,
          maxConnections,
          maxPerSource,
          proxyProtocolFrom,
          connectionLog,
          false);
    }
  }
}

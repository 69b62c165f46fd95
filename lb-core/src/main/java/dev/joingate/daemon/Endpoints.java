package dev.joingate.daemon;

import dev.joingate.admin.AdminRoutes;
import dev.joingate.checks.CheckServer;
import dev.joingate.config.BadConfiguration;
import dev.joingate.config.Settings;
import dev.joingate.control.Followers;
import dev.joingate.handover.ReceivedSockets;
import dev.joingate.http.Ports;
import dev.joingate.probes.credentials.BadCredentials;
import dev.joingate.proxy.BindFailure;
import io.netty.channel.unix.Socket;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The ports on which a daemon answers for itself: the admin port and the checks. */
final class Endpoints implements AutoCloseable {
  /** For the requests that the old daemon had accepted when it stopped listening. */
  private static final Duration LAST_REQUESTS = Duration.ofMillis(500);

  private final ClusterRuntime cluster;
  private final DaemonHealth health;
  private final Settings settings;
  private final ReceivedSockets received = new ReceivedSockets();
  private final Ports admin;
  private final @Nullable CheckServer checks;

  Endpoints(ClusterRuntime cluster, DaemonHealth health) {
    this.cluster = cluster;
    this.health = health;
    settings = cluster.settings();
    boolean free = settings.host().freeBind();
    admin = new Ports("admin", received, free);
    checks = CheckServer.isWanted(settings.checks()) ? new CheckServer(received, free) : null;
  }

  /** By the setting that asks for each. */
  static Map<String, InetSocketAddress> binds(Settings settings) {
    Map<String, InetSocketAddress> binds = new LinkedHashMap<>();
    binds.put("admin.bind", settings.adminBind());
    Settings.Checking checks = settings.checks();
    Optional.ofNullable(checks.bind()).ifPresent(at -> binds.put("checks.bind", at));
    Optional.ofNullable(checks.agentBind()).ifPresent(at -> binds.put("checks.agent-bind", at));
    Optional.ofNullable(checks.tcpBind()).ifPresent(at -> binds.put("checks.tcp-bind", at));
    return binds;
  }

  void openAdmin() throws BindFailure {
    admin.listen("admin.bind", settings.adminBind(), Ports.http(new AdminRoutes(health)));
  }

  void openChecks() throws BindFailure {
    if (checks != null) {
      cluster.control().onPublished(checks::changed);
      try {
        checks.open(settings.checks(), cluster.control()::snapshot, cluster.loop()::now);
      } catch (BadCredentials bad) {
        throw explain(bad);
      }
    }
  }

  /** For a successor: finds now what would keep the checks from opening, or make them slow. */
  void prepare() {
    if (checks != null) {
      try {
        checks.prepare(settings.checks(), cluster.control()::snapshot, cluster.loop()::now);
      } catch (BadCredentials bad) {
        throw explain(bad);
      }
    }
  }

  /** Has the ports open on the old daemon's sockets, where their addresses are the same. */
  void receive(List<Socket> sockets) {
    received.add(sockets);
    received.keepOnly(binds(settings).values());
  }

  /** The balancers that read this daemon. */
  Followers followers() {
    return checks == null ? Followers.NONE : checks.followers();
  }

  /** Whether some balancers may still be reading the old daemon. */
  void awaitReaders(boolean awaiting) {
    if (checks != null) {
      checks.awaitReaders(awaiting);
    }
  }

  /** The listening sockets, which from now on neither open nor close by themselves. */
  List<Socket> freeze() {
    List<Socket> sockets = new ArrayList<>(admin.sockets());
    if (checks != null) {
      sockets.addAll(checks.freeze());
    }
    return sockets;
  }

  void stopListening() {
    admin.stopListening();
    if (checks != null) {
      checks.stopListening();
    }
  }

  /** Once the successor listens: returns when nobody needs this daemon any more. */
  void sendClientsOn() throws InterruptedException {
    Thread.sleep(LAST_REQUESTS.toMillis());
    if (checks != null) {
      checks.sendReadersOn();
    }
  }

  @Override
  public void close() {
    if (checks != null) {
      checks.close();
    }
    admin.close();
    received.close();
  }

  private BadConfiguration explain(BadCredentials bad) {
    return new BadConfiguration(
        settings.origin("checks.cert"),
        "checks.cert and checks.key: " + bad.file() + ": " + bad.problem(),
        bad.fix());
  }
}

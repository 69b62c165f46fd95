package dev.joingate.control;

import static java.util.Objects.requireNonNull;
import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.admission.Flapping;
import dev.joingate.admission.History;
import dev.joingate.admission.Home;
import dev.joingate.admission.ServerDrain;
import dev.joingate.config.Role;
import dev.joingate.config.ServerEntry;
import dev.joingate.config.Settings;
import dev.joingate.discovery.Server;
import dev.joingate.probes.SidecarReport;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * What a successor cannot find out by probing. It travels as JSON, so its names are part of the
 * hand-over's format.
 *
 * @param stateFile the text that would be saved now
 * @param watched the servers that have connections
 */
@API(status = INTERNAL)
public record LiveState(
    String stateFile, Orders orders, List<Flapping> flapping, List<Watched> watched) {

  /**
   * The operators' orders that stand, by server id.
   *
   * @param drainsEndInMillis of the drains on this daemon alone
   * @param heardDrains from the sidecars that it reads
   * @param ownDrain a sidecar's, of its own server
   */
  public record Orders(
      Map<String, Long> drainsEndInMillis,
      Map<String, Drain> heardDrains,
      @Nullable Drain ownDrain,
      @Nullable Adopted adopted) {}

  /** A drain that was ordered on a server. */
  public record Drain(SidecarReport.Drain order, long endsInMillis) {
    static Drain of(ServerDrain drain, long now) {
      return new Drain(drain.order(), Duration.ofNanos(drain.endsAt() - now).toMillis());
    }

    ServerDrain from(long now) {
      return new ServerDrain(order, now + Duration.ofMillis(endsInMillis).toNanos());
    }
  }

  /** An {@code adopt} that a sidecar still passes on. */
  public record Adopted(SidecarReport.Adoption order, long agoMillis) {}

  /** Enough of a server to go on probing it, should the successor not list it. */
  public record Watched(
      String id,
      String name,
      InetAddress address,
      List<String> roles,
      Map<String, Integer> ports,
      Map<String, InetAddress> otherAddresses,
      List<String> aliases) {
    static Watched of(Server server) {
      return new Watched(
          server.id(),
          server.name(),
          requireNonNull(server.address()),
          server.roles().stream().map(Role::id).sorted().toList(),
          server.ports(),
          server.addresses(),
          server.aliases());
    }

    Server leaving(Settings settings) {
      Map<String, Integer> all = new HashMap<>(ports);
      settings.listeners().forEach(one -> all.putIfAbsent(one.name(), one.serverPort()));
      all.putIfAbsent(ServerEntry.ETCD_PORT, settings.probing().etcdPort());
      all.putIfAbsent(ServerEntry.SIDECAR_PORT, settings.probing().sidecarPort());
      return new Server(
          id,
          name,
          address,
          Stream.of(Role.values())
              .filter(role -> roles.contains(role.id()))
              .collect(Collectors.toSet()),
          all,
          aliases,
          Set.of(address),
          Server.Source.LEAVING,
          Server.Reach.PROBED,
          otherAddresses);
    }
  }

  public Saved saved() throws IOException {
    return StateFormat.read(stateFile);
  }

  /** Whether the home cluster has moved since then, or a member has been excluded from it. */
  public boolean homeChangedSince(LiveState earlier) throws IOException {
    History before = earlier.saved().history();
    History now = saved().history();
    Home home = now.home();
    return !before.strays().containsAll(now.strays())
        || (before.home() != null
            && (home == null || !home.clusterId().equals(before.home().clusterId())));
  }
}

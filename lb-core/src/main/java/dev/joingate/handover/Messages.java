package dev.joingate.handover;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.control.LiveState;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** The bodies that travel as JSON. Within one format, fields are only added. */
@API(status = INTERNAL)
public final class Messages {
  /** What this release sends as the old daemon. Every later release must read it too. */
  public static final int FORMAT = 1;

  private Messages() {}

  /**
   * The successor introduces itself.
   *
   * @param formats all that it can read
   * @param controlGroup its {@code /proc/self/cgroup}, which tells its systemd unit
   */
  public record Hello(List<Integer> formats, String version, String controlGroup) {}

  /**
   * What a successor needs in order to start probing.
   *
   * @param listening every address that the daemon listens on
   * @param descriptors about how many sockets will be sent
   */
  public record Offer(
      int format,
      String version,
      State state,
      Serving serving,
      List<Address> listening,
      int descriptors,
      Systemd systemd) {}

  /**
   * What probing cannot tell.
   *
   * @param pools null unless the daemon has a relay for pools, whose connections then follow the
   *     control plane's
   */
  public record State(LiveState cluster, @Nullable Pools pools) {}

  /**
   * The pools' part of the state.
   *
   * @param served the pools that have a server
   * @param drainsEndInMillis by pool and server id
   */
  public record Pools(List<String> served, Map<String, Map<String, Long>> drainsEndInMillis) {}

  /**
   * What systemd asked of the unit's first process.
   *
   * @param sockets the names of the sockets that come with the offer, in their order
   */
  public record Systemd(
      @Nullable String notifySocket, @Nullable Long watchdogMillis, List<String> sockets) {}

  /** A socket's address. */
  public record Address(InetAddress host, int port) {
    public static Address of(InetSocketAddress address) {
      return new Address(address.getAddress(), address.getPort());
    }

    public InetSocketAddress toSocketAddress() {
      return new InetSocketAddress(host, port);
    }
  }

  /** What the metrics have counted so far. */
  public record Counters(
      long reloads,
      long refusedReloads,
      Map<String, ListenerCounters> listeners,
      Map<String, ListenerCounters> pools) {}

  /** One listener's, with the refusals by their cause and the servers by their id. */
  public record ListenerCounters(
      long replays,
      long hedges,
      long selfRoutesAvoided,
      Map<String, Long> refusals,
      Map<String, ServerCounters> servers) {}

  /** One server's on one listener. */
  public record ServerCounters(long served, long bytesToServer, long bytesToClient) {}
}

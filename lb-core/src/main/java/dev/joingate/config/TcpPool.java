package dev.joingate.config;

import static org.apiguardian.api.API.Status.INTERNAL;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * A port that is relayed to servers of its own, such as an ingress controller's, with no regard to
 * the control plane.
 *
 * @param maxPerSource 0 for no limit
 */
@API(status = INTERNAL)
public record TcpPool(
    String name,
    InetSocketAddress bind,
    int serverPort,
    List<Member> servers,
    Check check,
    SendProxy sendProxy,
    Listener.Balance balance,
    int maxConnections,
    int maxPerSource,
    Duration idleTimeout) {
  public TcpPool {
    servers = List.copyOf(servers);
  }

  /** An address, or a name that stands for one server at each of its addresses. */
  public record Member(String host, int port) {}

  /**
   * How a server is checked, besides a connect to its own port.
   *
   * @param port null for the server's own
   * @param path asked for by HTTP; null for a connect alone
   */
  public record Check(
      @Nullable Integer port, @Nullable String path, Duration interval, Duration timeout) {}

  /** The version of the PROXY header that tells a server its client's address. */
  public enum SendProxy {
    NONE,
    V1,
    V2;

    public String id() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Stands for a pool that is no longer configured, and so has the default idle timeout. */
  public static TcpPool removed(String name) {
    return new TcpPool(
        name,
        new InetSocketAddress(0),
        0,
        List.of(),
        new Check(null, null, Duration.ZERO, Duration.ZERO),
        SendProxy.NONE,
        Listener.Balance.FEWEST_CONNECTIONS,
        0,
        0,
        PoolSettings.defaults().toConfig().getDuration("idle-timeout"));
  }

  /** As the relay sees it. */
  public Listener listener() {
    return new Listener(name, bind, serverPort, Listener.Purpose.OTHER, balance);
  }
}

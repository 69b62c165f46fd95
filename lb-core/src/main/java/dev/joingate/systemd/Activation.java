package dev.joingate.systemd;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.config.Addresses;
import dev.joingate.config.BadConfiguration;
import dev.joingate.config.Listener;
import dev.joingate.config.Origin;
import dev.joingate.config.Settings;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apiguardian.api.API;

/** The listening sockets that systemd holds for joingate, by listener. */
public final class Activation {
  /**
   * New clients queue from the stop until the next process is up, and watches never end. So open
   * connections get just long enough for the requests that are under way.
   */
  private static final Duration LONGEST_SHUTDOWN = Duration.ofSeconds(1);

  private static final Origin UNIT = new Origin("the socket unit");

  // From <sys/socket.h>, the same on x86-64 and arm64.
  private static final int SOL_SOCKET = 1;
  private static final int SO_ACCEPTCONN = 30;
  private static final int SO_PROTOCOL = 38;
  private static final int IPPROTO_TCP = 6;

  private final Map<String, Socket> sockets = new LinkedHashMap<>();

  /** Netty's native library must be loaded. */
  public Activation(List<Manager.Passed> passed) {
    for (Manager.Passed one : passed) {
      Socket socket = new Socket(one.descriptor());
      if (!isTcpListener(socket)) {
        throw new BadConfiguration(
            UNIT,
            "\"" + one.name() + "\" is not a listening TCP socket",
            "Give the unit ListenStream=PORT, and no Accept=yes.");
      }
      if (sockets.put(one.name(), socket) != null) {
        throw new BadConfiguration(
            UNIT,
            "two sockets are called \"" + one.name() + "\"",
            "Give each listener one. In a drop-in, an empty ListenStream= clears the old address.");
      }
    }
  }

  public Map<String, Socket> sockets() {
    return Map.copyOf(sockets);
  }

  /** Whether one of the sockets listens there. */
  @API(status = INTERNAL)
  public boolean holds(InetSocketAddress bind) {
    return sockets.values().stream()
        .anyMatch(one -> Addresses.isSameBind(one.localAddress(), bind));
  }

  /** Refuses a bind that is not the socket's: the status and the guard against loops rely on it. */
  public void check(Settings settings) {
    for (Listener listener : settings.bound()) {
      Socket socket = sockets.get(listener.name());
      if (socket != null && !Addresses.isSameBind(socket.localAddress(), listener.bind())) {
        String key = "listeners." + listener.name() + ".bind";
        throw new BadConfiguration(
            settings.origin(key),
            "%s = \"%s\", but systemd holds this listener's socket on %s"
                .formatted(
                    key, Addresses.text(listener.bind()), Addresses.text(socket.localAddress())),
            "Give the same address here and in the socket unit's ListenStream=, then restart the"
                + " socket and joingate.");
      }
    }
  }

  /** A warning for each socket that none of these listeners takes. */
  public List<String> unused(Settings settings) {
    List<String> names = settings.bound().stream().map(Listener::name).toList();
    return sockets.keySet().stream()
        .filter(name -> !names.contains(name))
        .map(
            name ->
                "systemd holds a socket called \"%s\", but no listener has that name, so its clients get no answer; disable its unit, or correct FileDescriptorName="
                    .formatted(name))
        .toList();
  }

  /** How long open connections may take to end. */
  public Duration shutdownTimeout(Duration configured) {
    return sockets.isEmpty() || configured.compareTo(LONGEST_SHUTDOWN) < 0
        ? configured
        : LONGEST_SHUTDOWN;
  }

  private static boolean isTcpListener(Socket socket) {
    try {
      return socket.getIntOpt(SOL_SOCKET, SO_PROTOCOL) == IPPROTO_TCP
          && socket.getIntOpt(SOL_SOCKET, SO_ACCEPTCONN) != 0;
    } catch (IOException | io.netty.channel.ChannelException e) {
      return false;
    }
  }
}

package dev.joingate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.joingate.admin.Answer;
import dev.joingate.admin.CommandSocket;
import dev.joingate.admin.Order;
import dev.joingate.config.Addresses;
import dev.joingate.config.DaemonAddress;
import dev.joingate.config.Machine;
import dev.joingate.config.SettingsLoader;
import dev.joingate.control.Declined;
import dev.joingate.control.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a command finds this machine's daemon, and talks to it. */
final class DaemonOptions {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final int TIMEOUT_MILLIS = 5000;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The daemon's configuration file (default: /etc/joingate/joingate.conf).")
  @Nullable Path file;

  @Option(
      names = "--sidecar",
      description = "Talk to the sidecar, on a machine that has a balancer too.")
  boolean sidecar;

  private List<DaemonAddress> addresses = List.of();

  /** The daemon's status, as it sent it. */
  String statusJson() {
    Declined first = null;
    for (InetSocketAddress bind :
        addresses().stream().map(DaemonAddress::adminBind).distinct().toList()) {
      try {
        return statusJson(bind);
      } catch (Declined e) {
        first = first == null ? e : first;
      }
    }
    throw requireNonNull(first);
  }

  private static String statusJson(InetSocketAddress bind) {
    boolean wildcard = bind.getAddress().isAnyLocalAddress();
    String place =
        Addresses.text(
            wildcard
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), bind.getPort())
                : bind);
    try {
      HttpURLConnection connection =
          (HttpURLConnection)
              URI.create("http://" + place + "/v1/status")
                  .toURL()
                  .openConnection(java.net.Proxy.NO_PROXY);
      connection.setConnectTimeout(TIMEOUT_MILLIS);
      connection.setReadTimeout(TIMEOUT_MILLIS);
      connection.setInstanceFollowRedirects(false);
      if (connection.getResponseCode() != 200) {
        throw new IOException("HTTP status " + connection.getResponseCode());
      }
      try (InputStream body = connection.getInputStream()) {
        return new String(body.readNBytes(16 << 20), UTF_8);
      }
    } catch (IOException e) {
      throw notRunning(place, FileErrors.plain(e));
    }
  }

  /** Sends an order, and throws unless the daemon carried it out. */
  Answer send(Order order) {
    Declined failure = null;
    for (Path directory :
        addresses().stream().flatMap(one -> one.stateDirs().stream()).distinct().toList()) {
      Path socket = CommandSocket.in(directory);
      try {
        Answer answer = CommandSocket.send(directory, order);
        if (answer.exit() == Main.FINE) {
          return answer;
        }
        throw answer.exit() == Main.WRONG_CALL
            ? Declined.wrongCall(answer.message())
            : Declined.notNow(answer.message());
      } catch (IOException e) {
        String why = FileErrors.plain(e);
        if (why.contains("permission denied")) {
          failure =
              Declined.wrongCall(
                  "may not use " + socket + "; run this as root or as joingate's user");
        } else if (why.startsWith("no answer")) {
          throw notRunning(socket.toString(), why);
        } else if (failure == null) {
          failure = notRunning(socket.toString(), why);
        }
      }
    }
    throw requireNonNull(failure);
  }

  /** Asks again until no connection remains, reporting progress about once a second. */
  Answer follow(Answer first, Order again, Output output) throws InterruptedException {
    Answer answer = first;
    String shown = "";
    for (int polls = 0; Objects.requireNonNullElse(answer.remaining(), 0) > 0; polls++) {
      if (polls % 5 == 0 && !answer.message().equals(shown)) {
        shown = answer.message();
        output.progress(shown);
      }
      Thread.sleep(POLL.toMillis());
      answer = send(again);
    }
    return answer;
  }

  private List<DaemonAddress> addresses() {
    if (addresses.isEmpty()) {
      addresses =
          sidecar
              ? List.of(SettingsLoader.locateSidecar(file, Machine.local()))
              : SettingsLoader.locateEither(file, Machine.local());
    }
    return addresses;
  }

  private static Declined notRunning(String place, String why) {
    return Declined.notNow(
        "no joingate answers at %s (%s).\n  Start it, or give its file with --config, or --sidecar for a sidecar. `joingate check` needs no daemon."
            .formatted(place, why));
  }
}

package dev.joingate.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.apiguardian.api.API.Status.INTERNAL;

import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import dev.joingate.admin.Answer;
import dev.joingate.admin.CommandSocket;
import dev.joingate.admin.DaemonKind;
import dev.joingate.admin.Json;
import dev.joingate.admin.Order;
import dev.joingate.admin.Status;
import dev.joingate.config.Addresses;
import dev.joingate.config.Machine;
import dev.joingate.control.Declined;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** How a command finds this machine's daemon, and talks to it. */
@API(status = INTERNAL)
public final class DaemonClient {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final int TIMEOUT_MILLIS = 5000;

  /**
   * Once a daemon has answered, only that one, so that none takes over a wait that another began.
   */
  private List<Recipient> recipients;

  DaemonClient(List<Recipient> recipients) {
    this.recipients = recipients;
  }

  /**
   * A client of the daemon that a command's options mean.
   *
   * @param file the daemon's configuration; null for the usual places
   * @param sidecar whether only the sidecar is meant
   */
  public static DaemonClient of(@Nullable Path file, boolean sidecar) {
    return new DaemonClient(Recipient.of(file, sidecar, Machine.local()));
  }

  /** A client of the balancer that runs with this {@code --cluster}. */
  public static DaemonClient ofCluster(String name) {
    return new DaemonClient(List.of(Recipient.ofCluster(name, Machine.local())));
  }

  /** A client of the sidecar, for a command that names no server and no daemon. */
  public static DaemonClient ofOwnServer() {
    return new DaemonClient(List.of(Recipient.ofOwnServer(Machine.local())));
  }

  /** The daemon's status, with the fields that this version does not know too. */
  public JsonObject status() {
    Declined first = null;
    for (Recipient recipient : recipients) {
      String place = place(recipient.address().adminBind());
      try {
        JsonObject status = parseStatus(fetch(place), recipient);
        recipients = List.of(recipient);
        return status;
      } catch (ConnectException | ProtocolException notThere) {
        first = first == null ? recipient.absent(place, notThere) : first;
      } catch (IOException stuck) {
        throw recipient.absent(place, stuck);
      }
    }
    throw requireNonNull(first);
  }

  /** The status of a daemon on another machine, by the host and port of its {@code admin.bind}. */
  public static Status statusAt(String place) throws IOException {
    return read(fetch(place));
  }

  private static String place(InetSocketAddress bind) {
    return Addresses.text(
        bind.getAddress().isAnyLocalAddress()
            ? new InetSocketAddress(InetAddress.getLoopbackAddress(), bind.getPort())
            : bind);
  }

  private static String fetch(String place) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create("http://" + place + "/v1/status")
                .toURL()
                .openConnection(java.net.Proxy.NO_PROXY);
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    connection.setInstanceFollowRedirects(false);
    if (connection.getResponseCode() != 200) {
      throw new ProtocolException("HTTP status " + connection.getResponseCode());
    }
    try (InputStream body = connection.getInputStream()) {
      return new String(body.readNBytes(16 << 20), UTF_8);
    }
  }

  /** A daemon that is too old to name itself is named after the place where it was found. */
  private static JsonObject parseStatus(String json, Recipient recipient) {
    Status status = read(json);
    JsonObject whole = JsonParser.parseString(json).getAsJsonObject();
    DaemonKind answeredBy = status.daemon();
    if (answeredBy == null) {
      whole.add("daemon", Json.LINE.toJsonTree(recipient.kind()));
    } else if (recipient.strict() && answeredBy != recipient.kind()) {
      throw Declined.wrongCall(answeredBy.misdirected());
    }
    String cluster = recipient.cluster();
    if (cluster != null && !cluster.equals(status.cluster())) {
      throw Declined.wrongCall(
          "another balancer answers at cluster %s's admin.bind.\n  Give each cluster a port of its own there."
              .formatted(cluster));
    }
    return whole;
  }

  private static Status read(String json) {
    String notJoingate = "what answers at admin.bind is not joingate; check --config";
    Status status;
    try {
      status = Json.LINE.fromJson(json, Status.class);
    } catch (JsonParseException e) {
      throw Declined.notNow(notJoingate);
    }
    if (status == null || status.servers() == null || status.listeners() == null) {
      throw Declined.notNow(notJoingate);
    }
    return status;
  }

  /** Sends an order, and throws unless the daemon carried it out. */
  public Answer send(Order order) {
    Declined failure = null;
    for (Recipient recipient : recipients) {
      for (Path directory : recipient.address().stateDirs()) {
        String socket = CommandSocket.in(directory).toString();
        try {
          return sendTo(recipient, directory, order);
        } catch (AccessDeniedException e) {
          failure =
              Declined.wrongCall(
                  "may not use " + socket + "; run this as root or as joingate's user");
        } catch (CommandSocket.NoAnswer e) {
          throw recipient.absent(socket, e);
        } catch (IOException e) {
          failure = failure == null ? recipient.absent(socket, e) : failure;
        }
      }
    }
    throw requireNonNull(failure);
  }

  private Answer sendTo(Recipient recipient, Path directory, Order order) throws IOException {
    Answer received =
        CommandSocket.send(directory, order.onlyFor(recipient.strict() ? recipient.kind() : null));
    recipients = List.of(recipient);
    Answer answer = received.daemon() == null ? received.from(recipient.kind()) : received;
    if (answer.exit() != 0) {
      throw new Refused(answer);
    }
    return answer;
  }

  /** Asks again until no connection remains, reporting progress about once a second. */
  public Answer follow(Answer first, Order again, Consumer<String> progress)
      throws InterruptedException {
    return follow(first, again, progress, ChronoUnit.FOREVER.getDuration());
  }

  /** The same for no longer than this. Something remains in the answer if the time ran out. */
  public Answer follow(Answer first, Order again, Consumer<String> progress, Duration limit)
      throws InterruptedException {
    Answer answer = first;
    String shown = "";
    long began = System.nanoTime();
    for (int polls = 0; Objects.requireNonNullElse(answer.remaining(), 0) > 0; polls++) {
      if (Duration.ofNanos(System.nanoTime() - began).compareTo(limit) > 0) {
        break;
      }
      if (polls % 5 == 0 && !answer.message().equals(shown)) {
        shown = answer.message();
        progress.accept(shown);
      }
      Thread.sleep(POLL.toMillis());
      answer = send(again);
    }
    return answer;
  }
}

package dev.joingate.proxy;

import static java.util.Objects.requireNonNull;

import dev.joingate.config.Addresses;
import dev.joingate.config.Network;
import dev.joingate.config.TcpPool;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * One client from accept to close: its PROXY header if one is due, then a {@link Dial}, then a
 * {@link Relay}. Its worker's thread owns all of its state.
 */
final class Connection {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

  /** For a connection on which neither side ever sends a byte. */
  private static final long FIRST_BYTE_TIMEOUT = Duration.ofSeconds(30).toNanos();

  private static final byte[] NO_HEADER = new byte[0];

  final Worker worker;
  final Traffic traffic;

  /**
   * As it was set up when the client came; null on the control plane, which has no idle timeout.
   */
  final @Nullable TcpPool pool;

  final End client;
  final long arrivedAt;
  final int turn;
  private InetSocketAddress peer;
  private @Nullable Opening opening;
  private @Nullable Dial dial;
  private @Nullable Relay relay;
  private boolean sourceCounted;
  private boolean closed;
  private boolean released;
  private boolean fellSilent;
  private long movedBytes;
  private long movedAt;

  /** The caller has taken room for it from the limits. */
  Connection(
      Worker worker,
      Traffic traffic,
      @Nullable TcpPool pool,
      Socket socket,
      InetSocketAddress peer) {
    this.pool = pool;
    this.worker = worker;
    this.traffic = traffic;
    this.peer = peer;
    client = new End(socket, this);
    arrivedAt = worker.gate.now();
    movedAt = arrivedAt;
    turn = traffic.turn.getAndIncrement();
  }

  private Connection(Worker worker, Traffic traffic, ConnectionState state) {
    this.worker = worker;
    this.traffic = traffic;
    pool = traffic.pool;
    movedAt = worker.gate.now();
    peer = state.peer();
    client = End.received(state.client(), this);
    arrivedAt = worker.gate.now() - state.age();
    turn = traffic.turn.getAndIncrement();
  }

  /** Carries on another process's connection. Registering a socket brings its pending events. */
  static void restore(Worker worker, Traffic traffic, ConnectionState state) {
    worker.limits.enterRegardless();
    Connection connection = new Connection(worker, traffic, state);
    if (connection.pool != null) {
      traffic.ofPool.enterRegardless();
    }
    try {
      connection.restorePhase(state.phase(), worker.gate.now());
      for (End end : connection.ends()) {
        end.register(worker);
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      connection.abandon(e);
    }
  }

  /** For any thread, while the worker's is blocked. */
  ConnectionState state() {
    long now = worker.gate.now();
    ConnectionState.Phase phase =
        relay != null
            ? relay.state(now)
            : dial != null ? dial.state(now) : requireNonNull(opening).state(List.of(), List.of());
    return new ConnectionState(traffic.listener, client.socket, peer, now - arrivedAt, phase);
  }

  /** The client's socket, and then the servers'. */
  List<End> ends() {
    List<End> ends = new ArrayList<>(2);
    ends.add(client);
    if (relay != null) {
      ends.add(relay.server.end);
    } else if (dial != null) {
      dial.attempts().forEach(attempt -> ends.add(attempt.end));
    }
    return ends;
  }

  /** Leaves the connection to the process that has taken it over. */
  void release() {
    released = true;
    ends().forEach(End::release);
    close("handed-over", false);
  }

  /** Whether a stop should wait for it. One that has been found silent once never is again. */
  boolean isBusy(long silenceMillis) {
    if (!fellSilent && (relay != null || !hasOpeningBytes())) {
      fellSilent = ends().stream().allMatch(end -> end.info().isSilentFor(silenceMillis));
    }
    return !fellSilent;
  }

  void start() {
    boolean headerDue = false;
    for (Network network : worker.settings().proxyProtocolFrom()) {
      headerDue |= pool == null && network.contains(peer.getAddress());
    }
    opening = new Opening(headerDue);
    worker.watch(this);
    try {
      client.register(worker);
    } catch (IOException e) {
      refuse(Refusal.DESCRIPTOR_LIMIT);
    }
    run();
  }

  /** Does whatever the sockets allow. A fault here costs this connection and no other. */
  void run() {
    try {
      if (!closed && relay != null) {
        relay.advance(worker);
      } else if (!closed) {
        open(requireNonNull(opening));
      }
    } catch (IOException e) {
      close("client-reset", false);
    } catch (RuntimeException | OutOfMemoryError e) {
      abandon(e);
    }
  }

  /** Enforces the deadlines. False once there is none left. */
  boolean tick(long now) {
    try {
      boolean spoken = relay != null ? relay.hasSpoken() : dial != null && hasOpeningBytes();
      if (!spoken && now - arrivedAt > FIRST_BYTE_TIMEOUT) {
        close("no-first-byte", false);
      } else if (!closed && relay != null) {
        return relay.tick(now);
      } else if (!closed && dial != null) {
        dial.tick(now);
        closeIfIdle(now);
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      abandon(e);
    }
    return !closed;
  }

  void closeIfVanished(long silenceMillis) {
    if (!closed && relay != null) {
      relay.closeIfVanished(silenceMillis);
    }
  }

  /** A pool's connection that has moved no byte for its timeout, stalled or silent, is closed. */
  void closeIfIdle(long now) {
    if (pool != null
        && !closed
        && stillFor(now)
            >= Objects.requireNonNullElse(traffic.pool, pool).idleTimeout().toNanos()) {
      close("idle", relay != null && !relay.hasDeliveredAll());
    }
  }

  void resetIfStalled(long time) {
    if (!closed
        && relay != null
        && stillFor(worker.gate.now()) >= time
        && !relay.hasDeliveredAll()) {
      close("stalled", true);
    }
  }

  /** What a server must be sent before the client's bytes. */
  byte[] header() {
    return pool == null || pool.sendProxy() == TcpPool.SendProxy.NONE
        ? NO_HEADER
        : SentHeader.of(pool.sendProxy(), peer, client.socket.localAddress());
  }

  /** Ends the dial. {@code answered} bytes from the server are in the worker's buffer. */
  void relayTo(Attempt server, int answered) {
    Opening early = requireNonNull(opening);
    Relay started = new Relay(this, server);
    relay = started;
    dial = null;
    opening = null;
    started.toServer.resume(early.take(), server.sent);
    server.tally.served.increment();
    worker.relaying(this, server.tally);
    if (answered > 0) {
      started.toClient.forward(worker, answered);
    }
    if (early.hasEnded()) {
      client.readAgain();
    }
    started.advance(worker);
  }

  void refuse(Refusal cause) {
    traffic.refused(cause, peer.getAddress(), worker.gate.now());
    close(cause.id(), false);
  }

  void close(String cause, boolean reset) {
    if (closed) {
      return;
    }
    closed = true;
    client.shut(reset);
    if (dial != null) {
      dial.close(reset);
    }
    if (opening != null) {
      worker.backlog.release(opening.take());
    }
    if (relay != null) {
      relay.close(worker, reset);
    }
    worker.forget(this, relay == null ? null : relay.server.tally);
    if (sourceCounted) {
      sources().leaveSource(peer.getAddress());
    }
    if (pool != null) {
      traffic.ofPool.leave();
    }
    worker.limits.leave();
    if (worker.settings().connectionLog() && !released) {
      log(cause);
    }
  }

  private void restorePhase(ConnectionState.Phase phase, long now) {
    if (phase instanceof ConnectionState.Relaying relaying) {
      relay = new Relay(this, relaying, now);
      worker.relaying(this, relay.server.tally);
    } else if (phase instanceof ConnectionState.Dialing dialing) {
      opening = new Opening(dialing);
      if (!dialing.headerDue()) {
        dial = new Dial(this, opening, peer.getAddress());
        dial.restore(dialing, now);
      }
    }
    if (relay == null || relay.hasDeadline()) {
      worker.watch(this);
    }
    sourceCounted =
        (relay != null || dial != null)
            && maxPerSource() > 0
            && sources().enterSource(peer.getAddress(), Integer.MAX_VALUE);
  }

  private void open(Opening early) throws IOException {
    while (early.isHeaderDue()) {
      early.read(client, worker);
      ProxyHeader header = early.takeHeader(worker);
      if (header instanceof ProxyHeader.Found found) {
        peer = Objects.requireNonNullElse(found.client(), peer);
      } else if (early.hasEnded() && early.size() == 0) {
        close("client-closed", false);
        return;
      } else if (header == ProxyHeader.Missing.INVALID || early.hasEnded()) {
        refuse(Refusal.BAD_PROXY_HEADER);
        return;
      } else if (!client.isReadable()) {
        return;
      }
    }
    if (dial == null) {
      int most = maxPerSource();
      sourceCounted = most > 0 && sources().enterSource(peer.getAddress(), most);
      if (most > 0 && !sourceCounted) {
        refuse(Refusal.SOURCE_LIMIT);
        return;
      }
      dial = new Dial(this, early, peer.getAddress());
    }
    early.read(client, worker);
    dial.advance();
  }

  /** Since it was first found with its present count of bytes. */
  private long stillFor(long now) {
    long bytes = relay != null ? relay.bytes() : requireNonNull(opening).size();
    if (bytes != movedBytes) {
      movedBytes = bytes;
      movedAt = now;
    }
    return now - movedAt;
  }

  private Limits sources() {
    return pool == null ? worker.limits : traffic.ofPool;
  }

  private int maxPerSource() {
    return pool == null ? worker.settings().maxPerSource() : pool.maxPerSource();
  }

  private boolean hasOpeningBytes() {
    return opening != null && opening.size() > 0;
  }

  private void abandon(Throwable fault) {
    LOG.error("{}: dropped a connection from {}", traffic.listener, Addresses.text(peer), fault);
    close("internal-error", true);
  }

  private void log(String cause) {
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put("listener", traffic.listener);
    fields.put("client", Addresses.text(peer));
    fields.put("server", relay == null ? "-" : relay.server.serverId);
    fields.put("to_server", Long.toString(relay == null ? 0 : relay.toServer.bytes()));
    fields.put("to_client", Long.toString(relay == null ? 0 : relay.toClient.bytes()));
    fields.put(
        "duration_ms", Long.toString(TimeUnit.NANOSECONDS.toMillis(worker.gate.now() - arrivedAt)));
    fields.put("cause", cause);
    MDC.setContextMap(fields);
    LOG.info(
        "connection {}",
        fields.entrySet().stream().map(Object::toString).collect(Collectors.joining(" ")));
    MDC.clear();
  }
}

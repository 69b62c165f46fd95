package dev.joingate.proxy;

import dev.joingate.config.Settings;
import io.netty.channel.IoEventLoop;
import io.netty.channel.unix.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One event loop, its read buffer and its connections. Only the loop's thread may call it. */
final class Worker {
  /** One coarse clock for all deadlines costs far less than a timer for each connection. */
  private static final long TICK_MILLIS = 25;

  private static final long SWEEP_MILLIS = 5000;

  /** With the sweep's period, this makes the 60 s that keepalive allows a silent connection. */
  private static final long VANISHED_AFTER_MILLIS = 55_000;

  final IoEventLoop loop;
  final Gate gate;
  final Limits limits;
  final Backlog backlog;
  final Pipe pipe = new Pipe();

  /** Where the read buffer is. Its bytes are valid only until the next read on this loop. */
  final long address;

  private final ByteBuffer buffer = ByteBuffer.allocateDirect(Backlog.LARGEST_READ);
  private final Supplier<Settings.Relaying> settings;
  private final Set<Connection> withDeadline = new LinkedHashSet<>();
  private final Map<Traffic.Tally, Set<Connection>> byServer = new HashMap<>();
  private boolean ticking;
  private boolean sweeping;
  private boolean handingOver;

  Worker(
      IoEventLoop loop,
      Gate gate,
      Limits limits,
      Backlog backlog,
      Supplier<Settings.Relaying> settings) {
    this.loop = loop;
    this.gate = gate;
    this.limits = limits;
    this.backlog = backlog;
    this.settings = settings;
    address = Buffer.memoryAddress(buffer);
    loop.terminationFuture().addListener(ended -> pipe.close());
  }

  Settings.Relaying settings() {
    return settings.get();
  }

  /** A part of the read buffer. */
  ByteBuffer bytes(int from, int to) {
    return buffer.limit(to).position(from);
  }

  /** Ticks the connection until it says that it has no deadline left. */
  void watch(Connection connection) {
    withDeadline.add(connection);
    keepTicking();
  }

  void relaying(Connection connection, Traffic.Tally server) {
    byServer.computeIfAbsent(server, tally -> new LinkedHashSet<>()).add(connection);
    keepSweeping();
  }

  void forget(Connection connection, Traffic.@Nullable Tally server) {
    withDeadline.remove(connection);
    Set<Connection> relayed = byServer.get(server);
    if (relayed != null && relayed.remove(connection) && relayed.isEmpty()) {
      byServer.remove(server);
    }
  }

  /** All of them, each server's oldest first. One that has no server yet has a deadline. */
  List<Connection> connections() {
    Set<Connection> all = new LinkedHashSet<>();
    for (Set<Connection> relayed : byServer.values()) {
      all.addAll(relayed);
    }
    all.addAll(withDeadline);
    return new ArrayList<>(all);
  }

  void setHandingOver(boolean now) {
    handingOver = now;
    if (now) {
      connections().forEach(connection -> connection.ends().forEach(End::share));
    }
  }

  boolean isHandingOver() {
    return handingOver;
  }

  /** Up to {@code most} of a server's connections, oldest first. */
  List<Connection> oldest(Traffic.Tally server, int most) {
    return byServer.getOrDefault(server, Set.of()).stream().limit(most).toList();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Connections handle their own faults.
  private void keepTicking() {
    if (!ticking && !withDeadline.isEmpty() && !loop.isShuttingDown()) {
      ticking = true;
      loop.schedule(this::tick, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Closing a connection does not fail.
  private void keepSweeping() {
    if (!sweeping && !byServer.isEmpty() && !loop.isShuttingDown()) {
      sweeping = true;
      loop.schedule(this::sweep, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void sweep() {
    sweeping = false;
    keepSweeping();
    closeVanishedAndIdle(VANISHED_AFTER_MILLIS);
  }

  void closeVanishedAndIdle(long silenceMillis) {
    List<Connection> relayed = new ArrayList<>();
    byServer.values().forEach(relayed::addAll);
    long now = gate.now();
    for (Connection connection : relayed) {
      connection.closeIfVanished(silenceMillis);
      connection.closeIfIdle(now);
    }
  }

  void enforceDeadlines() {
    long now = gate.now();
    for (Connection connection : withDeadline.toArray(new Connection[0])) {
      if (!connection.tick(now)) {
        withDeadline.remove(connection);
      }
    }
  }

  private void tick() {
    enforceDeadlines();
    ticking = false;
    keepTicking();
  }
}

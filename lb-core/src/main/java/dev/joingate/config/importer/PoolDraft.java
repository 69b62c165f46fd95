package dev.joingate.config.importer;

import dev.joingate.config.Listener;
import dev.joingate.config.TcpPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one bind of a plain pool amounts to. A null leaves the setting at joingate's default. */
final class PoolDraft {
  static final String TLS_IN = "ssl: the old balancer ends TLS here, and joingate ends none";
  static final String TLS_OUT = "the old balancer speaks TLS to the servers, and joingate does not";
  static final String PROXY_IN = "its clients send a PROXY header, which a pool does not read";
  static final String ROUTED = "rules choose the servers, and joingate has none";
  static final String FILTERED = "it may limit who gets through, and joingate has no rules";
  static final String UNREAD = "this is not understood, and may bear on who gets through or how";
  static final String PINS = "clients are no longer kept on one server";
  static final String NO_SUCH = "a pool has no such setting";

  private static final int MAX_OBSTACLES = 5;
  private static final int MAX_NOTES = 2000;
  private static final int MAX_CONNECTIONS = 1_000_000;

  /** A line that keeps the pool from being converted. */
  record Obstacle(int line, String why) {}

  final List<Obstacle> obstacles = new ArrayList<>();
  final List<Note> notes = new ArrayList<>();

  /** Those that took traffic. */
  final List<Pool.Member> servers = new ArrayList<>();

  /** Whether the bind, if it is a wildcard, took both IPv4 and IPv6. */
  boolean dualStack;

  TcpPool.SendProxy sendProxy = TcpPool.SendProxy.NONE;
  Listener.Balance balance = Listener.Balance.ROUND_ROBIN;
  @Nullable Integer checkPort;
  @Nullable String checkPath;
  @Nullable Duration checkInterval;
  @Nullable Duration checkTimeout;
  @Nullable Duration idleTimeout;
  @Nullable Integer connections;
  @Nullable Integer perSource;

  void refuse(int line, String why) {
    Obstacle obstacle = new Obstacle(line, why);
    if (obstacles.size() < MAX_OBSTACLES && !obstacles.contains(obstacle)) {
      obstacles.add(obstacle);
    }
  }

  void unsafe(int line, String text) {
    add(Note.unsafe(line, text));
  }

  void assume(int line, String text) {
    add(Note.assumed(line, text));
  }

  void skip(int line, String text) {
    add(Note.skipped(line, text));
  }

  void add(Note note) {
    if (notes.size() < MAX_NOTES) {
      notes.add(note);
    } else if (obstacles.isEmpty()) {
      refuse(note.line(), "it has too many lines");
    }
  }

  void leaveOut(int line, String option) {
    unsafe(
        line,
        option + ": this server is left out, since a pool uses all of its servers that are up");
  }

  void weights(int line) {
    unsafe(line, "weight: every server now takes an equal share");
  }

  void checkPort(int line, String value) {
    int port = new Endpoint("", value).serverPort(Endpoint.NO_PORT);
    if (port == Endpoint.NO_PORT) {
      unsafe(line, "the check's port is not readable, so the server's own is checked");
    } else {
      checkPort = port;
    }
  }

  void checkInterval(int line, Optional<Duration> given) {
    checkInterval =
        within(line, "check.interval", given, Duration.ofMillis(100), Duration.ofMinutes(5));
  }

  void checkTimeout(int line, Optional<Duration> given) {
    checkTimeout =
        within(line, "check.timeout", given, Duration.ofMillis(100), Duration.ofMinutes(1));
  }

  void idleTimeout(int line, Optional<Duration> given) {
    idleTimeout = within(line, "idle-timeout", given, Duration.ofSeconds(5), Duration.ofDays(30));
  }

  void connections(int line, String value) {
    connections = count(line, "limits.connections", value);
  }

  void perSource(int line, String value) {
    perSource = count(line, "limits.per-source", value);
  }

  private @Nullable Duration within(
      int line, String key, Optional<Duration> given, Duration min, Duration max) {
    if (given.isEmpty()) {
      unreadable(line, key);
      return null;
    }
    Duration span = given.get();
    Duration nearest = span.compareTo(min) < 0 ? min : span.compareTo(max) > 0 ? max : span;
    if (!nearest.equals(span)) {
      clamped(line, key, Spans.text(nearest));
    }
    return nearest;
  }

  private @Nullable Integer count(int line, String key, String value) {
    if (!value.matches("[0-9]{1,18}")) {
      unreadable(line, key);
      return null;
    }
    long count = Long.parseLong(value);
    if (count > MAX_CONNECTIONS) {
      clamped(line, key, Integer.toString(MAX_CONNECTIONS));
    }
    return count == 0 ? null : Integer.valueOf((int) Math.min(count, MAX_CONNECTIONS));
  }

  private void unreadable(int line, String key) {
    assume(line, "this value is not readable, so " + key + " has its default");
  }

  private void clamped(int line, String key, String value) {
    assume(line, key + " is " + value + ", the nearest value that joingate takes");
  }
}

package dev.joingate.pools;

import dev.joingate.config.TcpPool;
import dev.joingate.monitor.Loop;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Keeps checking one server of one pool. The loop's thread owns it. */
final class Checker {
  /** The least time between two checks, however many clients fail. */
  private static final long GAP = Duration.ofMillis(250).toNanos();

  private final Loop loop;
  private final Check check;
  private final InetSocketAddress server;
  private final Runnable onChange;
  private TcpPool pool;
  private Health health = Health.UNCHECKED;
  private long startedAt;
  private long dueAt;
  private long timer;
  private boolean checking;
  private boolean closed;

  /** Checks a server once, without blocking. The result is the failure, if there was one. */
  interface Check {
    CompletableFuture<Optional<String>> of(TcpPool pool, InetSocketAddress server);
  }

  Checker(Loop loop, Check check, TcpPool pool, InetSocketAddress server, Runnable onChange) {
    this.loop = loop;
    this.check = check;
    this.pool = pool;
    this.server = server;
    this.onChange = onChange;
    checkAt(loop.now());
  }

  Health health() {
    return health;
  }

  /** Its verdict stands until the new settings' checks say otherwise. */
  void follow(TcpPool next) {
    if (!next.equals(pool)) {
      pool = next;
      checkSoon();
    }
  }

  void checkSoon() {
    if (!checking && startedAt + GAP < dueAt) {
      checkAt(startedAt + GAP);
    }
  }

  void close() {
    closed = true;
  }

  private void checkAt(long time) {
    dueAt = time;
    long mine = ++timer;
    loop.after(
        Math.max(0, time - loop.now()),
        () -> {
          if (mine == timer && !closed) {
            check();
          }
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A check always completes normally.
  private void check() {
    checking = true;
    startedAt = loop.now();
    check.of(pool, server).thenAcceptAsync(this::checked, loop::soon);
  }

  private void checked(Optional<String> failure) {
    checking = false;
    Health before = health;
    health = health.after(failure.orElse(null));
    long interval = pool.check().interval().toNanos();
    checkAt(startedAt + (health.isInDoubt() ? Math.min(interval, 2 * GAP) : interval));
    if (!health.equals(before) && !closed) {
      onChange.run();
    }
  }
}

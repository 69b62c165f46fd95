package dev.joingate.systemd;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.monitor.Loop;
import dev.joingate.probes.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells systemd that joingate is up, what it is doing and that it is still alive. A message that
 * does not go is made up for by the next. Safe for any thread.
 */
public final class Reporter {
  private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);
  private static final long LONGEST_PERIOD = Duration.ofSeconds(1).toNanos();
  private static final int LONGEST_STATUS = 500;

  private final Predicate<String> socket;
  private final @Nullable Duration watchdog;
  private final Supplier<Optional<String>> whyNotLive;
  private final Supplier<String> status;
  private boolean announced;
  private boolean stopping;
  private boolean starving;
  private String shown = "";

  Reporter(
      Predicate<String> socket,
      @Nullable Duration watchdog,
      Supplier<Optional<String>> whyNotLive,
      Supplier<String> status) {
    this.socket = socket;
    this.watchdog = watchdog;
    this.whyNotLive = whyNotLive;
    this.status = status;
  }

  /** Empty where nobody listens. Neither supplier may block. */
  public static Optional<Reporter> to(
      Manager manager, Supplier<Optional<String>> whyNotLive, Supplier<String> status) {
    return Optional.ofNullable(manager.notifySocket())
        .map(NotifySocket::new)
        .map(socket -> new Reporter(socket::send, manager.watchdog(), whyNotLive, status));
  }

  /** Says that joingate is ready, and reports from now on. Nothing on the loop may block. */
  public void start(Loop loop) {
    long period =
        watchdog == null ? LONGEST_PERIOD : Math.min(LONGEST_PERIOD, watchdog.toNanos() / 4);
    loop.after(period, () -> start(loop));
    report();
  }

  /** The last message: systemd's stop timeout takes over from its watchdog. */
  public synchronized void stopping() {
    stopping = true;
    if (!socket.test("STOPPING=1\nSTATUS=stopping\n")) {
      LOG.debug("systemd will learn of the stop from the exit");
    }
  }

  /** The last message after a hand-over: the unit goes on, with that process as its main one. */
  @API(status = INTERNAL)
  public synchronized void mainProcessIs(long pid) {
    stopping = true;
    // No later message makes up for this one, and systemd's queue may be full for a moment.
    for (int tries = 0; !socket.test("MAINPID=" + pid + "\n"); tries++) {
      if (tries == 40) {
        LOG.error("systemd has not heard of the successor, and will restart joingate");
        return;
      }
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
  }

  private synchronized void report() {
    if (stopping) {
      return;
    }
    Optional<String> stuck = whyNotLive.get();
    if (stuck.isPresent() && watchdog != null && !starving) {
      LOG.error("{}; systemd's watchdog will restart joingate unless it recovers", stuck.get());
    }
    starving = stuck.isPresent();
    // It can hold a server's words, and a line break in those would start another command.
    String line = Text.printable(stuck.orElseGet(status), LONGEST_STATUS);
    String message =
        (announced ? "" : "READY=1\n")
            + (line.equals(shown) ? "" : "STATUS=" + line + "\n")
            + (watchdog == null || starving ? "" : "WATCHDOG=1\n");
    if (!message.isEmpty() && socket.test(message)) {
      announced = true;
      shown = line;
    }
  }
}

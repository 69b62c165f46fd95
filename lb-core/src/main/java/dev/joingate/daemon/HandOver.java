package dev.joingate.daemon;

import dev.joingate.admin.Version;
import dev.joingate.control.Declined;
import dev.joingate.control.FileErrors;
import dev.joingate.handover.HandOverListener;
import dev.joingate.handover.HandOverSocket;
import dev.joingate.handover.Messages;
import dev.joingate.handover.Serving;
import dev.joingate.handover.Step;
import dev.joingate.probes.Text;
import dev.joingate.proxy.Proxy;
import dev.joingate.proxy.RelayExport;
import dev.joingate.systemd.Manager;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running daemon's side of hand-overs, one at a time, each on a thread of its own. */
final class HandOver {
  private static final Logger LOG = LoggerFactory.getLogger(HandOver.class);

  /** Nobody waits for the successor meanwhile. */
  private static final Duration UNHURRIED = Duration.ofSeconds(60);

  /** Giving up now would cost every connection, so the successor gets longer than before. */
  private static final Duration AFTER_CONFIRMING = Duration.ofSeconds(10);

  /** Completes when a successor is the daemon, and this process has nothing left to do. */
  final CompletableFuture<Void> over = new CompletableFuture<>();

  private final Services daemon;
  private final HeldOrders orders;
  private CompletableFuture<Result> next = new CompletableFuture<>();
  private CompletableFuture<Void> running = CompletableFuture.completedFuture(null);
  private @Nullable HandOverSocket current;
  private boolean closed;
  private volatile boolean handedOver;

  /**
   * What came of one try, in an operator's words.
   *
   * @param tookOver the successor became the daemon, even if something failed after that
   */
  record Result(boolean succeeded, boolean tookOver, String message) {}

  HandOver(Services daemon, HeldOrders orders) {
    this.daemon = daemon;
    this.orders = orders;
  }

  /** Opens the socket at which the successor that has asked is awaited. */
  synchronized void begin() {
    requireIdle();
    try {
      HandOverListener listener = new HandOverListener(daemon.cluster().stateDir());
      running = CompletableFuture.runAsync(() -> serve(listener), daemon.background());
    } catch (IOException e) {
      throw Declined.notNow(
          "cannot create a socket in " + daemon.cluster().stateDir() + ": " + FileErrors.plain(e));
    }
  }

  /** The result of the try that begins next. */
  synchronized CompletableFuture<Result> nextResult() {
    requireIdle();
    return next;
  }

  /** Breaks off a try that is under way, and allows no other. True if it was too late for that. */
  boolean close() {
    CompletableFuture<Void> last;
    synchronized (this) {
      closed = true;
      last = running;
      if (current != null && !handedOver) {
        current.interrupt();
      }
    }
    if (!handedOver) {
      last.copy().completeOnTimeout(null, 2, TimeUnit.SECONDS).join();
    }
    return handedOver;
  }

  private void requireIdle() {
    if (closed || !running.isDone()) {
      throw Declined.notNow(
          closed
              ? "the running daemon is shutting down"
              : "another hand-over is under way; wait for it to end");
    }
  }

  private void serve(HandOverListener listener) {
    HandOverSocket successor = null;
    try {
      try (listener) {
        successor = listener.accept(AFTER_CONFIRMING);
      }
      handTo(remember(successor));
    } catch (IOException | InterruptedException | RuntimeException e) {
      boolean explained = e instanceof IOException;
      String why = explained ? String.valueOf(e.getMessage()) : e.toString();
      if (handedOver) {
        LOG.warn("the successor serves, but the hand-over did not end cleanly: {}", why);
        report(new Result(false, true, "the new process took over, but then " + why));
      } else {
        LOG.atWarn()
            .setCause(explained ? null : e)
            .log("a successor did not take over, and this process serves on: {}", why);
        report(new Result(false, false, why));
      }
      if (successor != null) {
        successor.giveUp(why);
      }
    } finally {
      if (handedOver) {
        over.complete(null);
      }
    }
  }

  private synchronized HandOverSocket remember(HandOverSocket successor) throws IOException {
    if (closed) {
      throw new IOException("the running daemon is shutting down");
    }
    current = successor;
    return successor;
  }

  private synchronized void report(Result result) {
    // Whoever hears of a failure may try again at once.
    running = handedOver ? running : CompletableFuture.completedFuture(null);
    next.complete(result);
    next = new CompletableFuture<>();
  }

  private void handTo(HandOverSocket successor) throws IOException, InterruptedException {
    Messages.Hello hello = successor.expect(UNHURRIED, Step.HELLO).as(Messages.Hello.class);
    refuseUnfit(hello);
    String moved;
    Reloader reloader = daemon.cluster().reloader();
    reloader.hold(true);
    try (RelayExport relay = new RelayExport(daemon.relays())) {
      offer(successor);
      successor.expect(UNHURRIED, Step.READY);
      orders.hold();
      try {
        successor.sendJson(Step.STATE, liveState(), List.of());
        successor.expect(AFTER_CONFIRMING, Step.PAUSE);
        moved = move(relay, successor);
        release(successor);
      } finally {
        orders.release();
      }
    } finally {
      reloader.hold(handedOver);
    }
    String message =
        "joingate %s, process %d, took over from %s: %s"
            .formatted(
                Text.printable(hello.version()), successor.peer().process(), Version.NUMBER, moved);
    LOG.info("{}", message);
    report(new Result(true, true, message));
    try (successor) {
      daemon.endpoints().sendClientsOn();
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  private void refuseUnfit(Messages.Hello hello) throws IOException {
    if (!hello.formats().contains(Messages.FORMAT)) {
      throw new IOException(
          "joingate %s cannot take over from %s, which is newer; restart it instead"
              .formatted(Text.printable(hello.version()), Version.NUMBER));
    }
    // systemd would see this process end, and start it again beside the successor.
    if (daemon.reporter().isPresent() && !hello.controlGroup().equals(Manager.controlGroup())) {
      throw new IOException(
          "the running daemon belongs to a systemd unit, and its successor must too; run"
              + " `joingate upgrade`");
    }
  }

  private void offer(HandOverSocket successor) throws IOException {
    Map<String, Socket> held = new TreeMap<>(daemon.activation().sockets());
    Duration watchdog = daemon.systemd().watchdog();
    Messages.Offer offer =
        new Messages.Offer(
            Messages.FORMAT,
            Version.NUMBER,
            liveState(),
            Serving.of(daemon.cluster().control().snapshot()),
            daemon.binds().values().stream().map(Messages.Address::of).toList(),
            daemon.relays().stream().mapToInt(Proxy::connections).sum() * 2 + daemon.binds().size(),
            new Messages.Systemd(
                daemon.systemd().notifySocket(),
                watchdog == null ? null : watchdog.toMillis(),
                List.copyOf(held.keySet())));
    successor.sendJson(Step.OFFER, offer, List.copyOf(held.values()));
  }

  private Messages.State liveState() {
    return new Messages.State(
        daemon.cluster().control().liveState().orTimeout(5, TimeUnit.SECONDS).join(),
        daemon.pools().state());
  }

  /** Clients wait from its start until the successor has confirmed. */
  private String move(RelayExport relay, HandOverSocket successor) throws IOException {
    long began = System.nanoTime();
    int count;
    try {
      relay.pause();
      count = relay.sendTo(successor);
      successor.expectOrRuleOut(HandOverSocket.PROMPTLY, Step.CONFIRM);
    } catch (IOException e) {
      relay.end(RelayExport.Outcome.CARRY_ON);
      throw e;
    }
    try {
      successor.expectOrRuleOut(AFTER_CONFIRMING, Step.SERVING);
    } catch (IOException | RuntimeException e) {
      relay.end(RelayExport.Outcome.RESET);
      throw new IOException(
          "%s, just after it had taken the %d open connections; those were reset"
              .formatted(e.getMessage(), count),
          e);
    }
    long paused = Duration.ofNanos(System.nanoTime() - began).toMillis();
    handedOver = true;
    daemon.cluster().store().stopWriting();
    int process = successor.peer().process();
    daemon.reporter().ifPresent(systemd -> systemd.mainProcessIs(process));
    relay.end(RelayExport.Outcome.RELEASE);
    return "%d open %s moved in %d ms"
        .formatted(count, count == 1 ? "connection" : "connections", paused);
  }

  private void release(HandOverSocket successor) throws IOException {
    Reloader reloader = daemon.cluster().reloader();
    Messages.Counters counters =
        new Messages.Counters(
            reloader.applied.sum(),
            reloader.refused.sum(),
            daemon.proxy().counters(),
            daemon.pools().relay().map(Proxy::counters).orElse(Map.of()));
    orders.refuse();
    successor.sendJson(Step.PORTS, counters, daemon.endpoints().freeze());
    daemon.endpoints().stopListening();
    successor.send(Step.RELEASED);
    successor.expect(AFTER_CONFIRMING, Step.FINISHED);
    orders.forwardTo(daemon.cluster().stateDir());
  }
}

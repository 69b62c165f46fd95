package dev.joingate.daemon;

import dev.joingate.admin.Answer;
import dev.joingate.admin.CommandSocket;
import dev.joingate.admin.DaemonKind;
import dev.joingate.admin.Order;
import dev.joingate.admin.Version;
import dev.joingate.config.Settings;
import dev.joingate.control.Declined;
import dev.joingate.control.Saved;
import dev.joingate.handover.HandOverSocket;
import dev.joingate.handover.Messages;
import dev.joingate.handover.Step;
import dev.joingate.systemd.Manager;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The running daemon whose place this process is to take.
 *
 * @param systemd what systemd asked of it, with this process's copies of the unit's sockets
 */
record Predecessor(
    Path stateDir, HandOverSocket socket, Messages.Offer offer, Saved saved, Manager systemd) {
  /** It may be short of CPU, with this process starting beside it. */
  static final Duration PATIENCE = Duration.ofSeconds(15);

  /** A dying process closes its sockets one by one. */
  private static final Duration DYING = Duration.ofSeconds(1);

  /** Asks the daemon in this configuration's state folder to hand over. Null if none runs. */
  static @Nullable Predecessor find(Settings settings) {
    Declined denied = null;
    for (Path folder : settings.stateDirs()) {
      try {
        Predecessor found = ask(folder, DaemonKind.of(settings));
        if (found != null) {
          return found;
        }
      } catch (AccessDeniedException e) {
        denied =
            refusal(
                "may not use " + CommandSocket.in(folder) + "; run this as root or as its user");
      }
    }
    if (denied != null) {
      throw denied;
    }
    return null;
  }

  /** A daemon that was started by hand has no unit to pass on, and its successor may have one. */
  Manager managerFor(Manager own) {
    return systemd.equals(Manager.NONE) ? own : systemd;
  }

  static Declined refusal(String why) {
    return Declined.notNow("cannot take over: " + why + "\nThe running daemon goes on serving.");
  }

  /** A failure that the other process has survived. */
  static String explain(IOException cause) {
    return cause instanceof HandOverSocket.GaveUp
        ? "the running daemon gave up on this process: " + cause.getMessage()
        : "lost touch with the running daemon: " + cause.getMessage();
  }

  /** Whether this failure means that the daemon is dead, and not that it has given up. */
  static boolean hasDied(Path stateDir, IOException cause) {
    if (cause instanceof HandOverSocket.GaveUp) {
      return false;
    }
    long end = System.nanoTime() + DYING.toNanos();
    while (CommandSocket.isListening(stateDir)) {
      if (System.nanoTime() > end) {
        return false;
      }
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
    return true;
  }

  private static @Nullable Predecessor ask(Path folder, DaemonKind kind)
      throws AccessDeniedException {
    try {
      Answer answer = CommandSocket.send(folder, Order.of(Order.Verb.HAND_OVER, "").onlyFor(kind));
      if (answer.exit() != 0) {
        // A release that does not know the order does not sign its answer.
        throw refusal(
            answer.daemon() == null
                ? "the running daemon is too old to hand over; restart it instead"
                : answer.message());
      }
      return greet(folder, HandOverSocket.connect(folder));
    } catch (AccessDeniedException e) {
      throw e;
    } catch (IOException e) {
      if (hasDied(folder, e)) {
        return null;
      }
      throw refusal(explain(e));
    }
  }

  private static Predecessor greet(Path folder, HandOverSocket socket) throws IOException {
    try {
      socket.sendJson(
          Step.HELLO,
          new Messages.Hello(List.of(Messages.FORMAT), Version.NUMBER, Manager.controlGroup()),
          List.of());
      HandOverSocket.Message message = socket.expect(PATIENCE, Step.OFFER);
      Messages.Offer offer = message.as(Messages.Offer.class);
      return new Predecessor(
          folder,
          socket,
          offer,
          offer.state().cluster().saved(),
          managerOf(offer.systemd(), message.sockets));
    } catch (IOException e) {
      socket.giveUp(String.valueOf(e.getMessage()));
      throw e;
    }
  }

  private static Manager managerOf(Messages.Systemd told, List<Socket> sockets) {
    List<Manager.Passed> passed = new ArrayList<>();
    for (int at = 0; at < sockets.size(); at++) {
      passed.add(new Manager.Passed(told.sockets().get(at), sockets.get(at).intValue()));
    }
    Long watchdog = told.watchdogMillis();
    return new Manager(
        told.notifySocket(), watchdog == null ? null : Duration.ofMillis(watchdog), passed);
  }
}

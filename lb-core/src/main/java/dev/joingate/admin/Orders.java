package dev.joingate.admin;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.admission.Reason;
import dev.joingate.admission.ServerDrain;
import dev.joingate.config.BadConfiguration;
import dev.joingate.control.Connections;
import dev.joingate.control.Control;
import dev.joingate.control.Declined;
import dev.joingate.control.Followers;
import dev.joingate.control.Rebalance;
import dev.joingate.control.Snapshot;
import dev.joingate.discovery.Server;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out an operator's orders, on the caller's thread, and words the answers. */
public final class Orders implements Function<Order, Answer> {
  private static final Logger LOG = LoggerFactory.getLogger(Orders.class);

  static final String UNSAVED =
      "Warning: the state file cannot be written, so a restart would undo this.";

  private final Control control;
  private final Connections connections;
  private final Supplier<String> reload;
  private final Supplier<Followers> followers;

  /**
   * @param reload reloads and says what it did, or throws {@link BadConfiguration}
   */
  public Orders(Control control, Connections connections, Supplier<String> reload) {
    this(control, connections, reload, () -> Followers.NONE);
  }

  /** With the balancers that read this daemon, if it is a sidecar. */
  @API(status = INTERNAL)
  public Orders(
      Control control,
      Connections connections,
      Supplier<String> reload,
      Supplier<Followers> followers) {
    this.followers = followers;
    this.control = control;
    this.connections = connections;
    this.reload = reload;
  }

  @Override
  public Answer apply(Order order) {
    DaemonKind self = DaemonKind.of(control.snapshot().settings());
    boolean mine = order.daemon() == null || order.daemon() == self;
    return (mine ? attempt(order) : Answer.of(2, self.misdirected())).from(self);
  }

  private Answer attempt(Order order) {
    try {
      return carryOut(order);
    } catch (RuntimeException e) {
      Throwable cause = e instanceof CompletionException ? e.getCause() : e;
      if (cause instanceof Declined declined) {
        return Answer.of(declined.isWrongCall() ? 2 : 1, String.valueOf(declined.getMessage()));
      }
      if (cause instanceof BadConfiguration bad) {
        return Answer.of(2, bad.getMessage() + "\nThe running configuration stays in force.");
      }
      LOG.error("internal error; please report it", e);
      return Answer.of(1, "the daemon had an internal error; see its log");
    }
  }

  private Answer carryOut(Order order) {
    Long millis = order.timeoutMillis();
    Duration timeout = millis == null ? null : Duration.ofMillis(millis);
    return switch (order.verb()) {
      case DRAIN ->
          drained(
              control.drain(order.server(), timeout, order.force(), order.forShutdown()).join());
      case DRAIN_PROGRESS -> drainProgress(order.server());
      case UNDRAIN -> undrained(control.undrain(order.server()).join());
      case UNDRAIN_PROGRESS -> undrainProgress(order.server());
      case ADOPT -> adopted(control.adopt(order.server()).join());
      case RELOAD -> Answer.of(0, reload.get());
      case REBALANCE -> progress(control.rebalance(order.rate()).join());
      case REBALANCE_PROGRESS -> progress(control.rebalanceProgress().join());
      case HAND_OVER, UPGRADE -> Answer.of(2, "this process cannot hand over");
    };
  }

  private Answer drained(Control.Done done) {
    Server server = done.server();
    Snapshot snapshot = control.snapshot();
    Optional<ServerDrain> drain = snapshot.serverDrain(server).filter(any -> isOwn(server));
    if (drain.isPresent()) {
      return done(done, fleet(server).ofNewDrain(drain.get(), snapshot.evidence().now()));
    }
    int open = open(server.id());
    String scope =
        isSidecar()
            ? ", but only in this sidecar's verdict on it. To reach the balancers, run `joingate"
                + " drain` on that server"
            : "";
    return done(done, drainState(open) + scope, open);
  }

  private Answer undrained(Control.Done done) {
    String rest =
        control
            .snapshot()
            .serverDrain(done.server())
            .map(
                drain ->
                    " here, but still drained " + drain.origin() + "; run `joingate undrain` there")
            .orElse("");
    return done(done, "is undrained" + rest, null);
  }

  private Answer adopted(Control.Done done) {
    String reach =
        control.snapshot().adoption() == null
            ? ""
            : "\n"
                + "The balancers that read this sidecar follow, and so do its peers' sidecars,"
                + " unless the old cluster still works. Then stop that and adopt again, or adopt"
                + " on each balancer."
                + fleet(done.server()).notes();
    return done(done, "and its peers are home" + reach, null);
  }

  private Answer undrainProgress(String word) {
    Snapshot snapshot = control.snapshot();
    Server server = snapshot.meantBy(word);
    if (snapshot.serverDrain(server).isPresent()
        || snapshot.evidence().drains().containsKey(server.id())) {
      return Answer.of(1, server.label() + " is still drained, or was drained again");
    }
    if (!snapshot.isAdmitted(server)) {
      String why =
          snapshot.settings().listeners().stream()
              .map(listener -> snapshot.verdict(listener, server))
              .filter(verdict -> !verdict.isFit() && verdict.reason() != Reason.ETCD_ONLY)
              .map(verdict -> verdict.reason().id() + " (" + verdict.detail() + ")")
              .findFirst()
              .orElseThrow();
      return new Answer(0, server.label() + " is not admitted yet: " + why, server.id(), 1);
    }
    return isOwn(server)
        ? fleet(server).ofUndrain()
        : new Answer(0, server.label() + " is admitted", server.id(), 0);
  }

  private Answer drainProgress(String id) {
    Snapshot snapshot = control.snapshot();
    Optional<Server> own =
        snapshot
            .thisMachine()
            .filter(one -> isSidecar() && (one.id().equals(id) || one.aliases().contains(id)));
    if (own.isPresent()) {
      return snapshot
          .serverDrain(own.get())
          .map(drain -> fleet(own.get()).ofDrain(drain, snapshot.evidence().now()))
          .orElse(Answer.of(1, id + " was undrained meanwhile"));
    }
    int open = open(id);
    if (open > 0 && !snapshot.evidence().drains().containsKey(id)) {
      return Answer.of(1, id + " was undrained meanwhile");
    }
    return new Answer(0, id + " " + drainState(open), id, open);
  }

  static String drainState(int open) {
    return open == 0 ? "is drained" : "is draining; open connections: " + open;
  }

  private static Answer done(Control.Done done, String what, @Nullable Integer remaining) {
    Server server = done.server();
    return done(done, new Answer(0, server.label() + " " + what, server.id(), remaining));
  }

  private static Answer done(Control.Done done, Answer answer) {
    String message = answer.message();
    LOG.info("carried out an operator's order: {}", message.lines().findFirst().orElseThrow());
    return new Answer(
        0, message + (done.saved() ? "" : "\n" + UNSAVED), answer.server(), answer.remaining());
  }

  private static Answer progress(Rebalance.Progress progress) {
    String message =
        progress.planned() == 0
            ? "the connections are even already"
            : "%s %d of %d connections closed"
                .formatted(
                    progress.done() ? "rebalanced:" : "rebalancing:",
                    progress.closed(),
                    progress.planned());
    return new Answer(
        0, message, null, progress.done() ? 0 : progress.planned() - progress.closed());
  }

  private boolean isSidecar() {
    return DaemonKind.of(control.snapshot().settings()) == DaemonKind.SIDECAR;
  }

  private boolean isOwn(Server server) {
    return isSidecar()
        && control.snapshot().thisMachine().filter(own -> own.id().equals(server.id())).isPresent();
  }

  private FleetProgress fleet(Server server) {
    return new FleetProgress(server, followers.get());
  }

  private int open(String serverId) {
    return connections.openAnywhere(control.snapshot().settings(), serverId);
  }
}

package dev.joingate.daemon;

import dev.joingate.config.Addresses;
import dev.joingate.config.BadConfiguration;
import dev.joingate.config.Settings;
import dev.joingate.config.TcpPool;
import dev.joingate.control.Declined;
import dev.joingate.control.Snapshot;
import dev.joingate.handover.HandOverSocket;
import dev.joingate.handover.Messages;
import dev.joingate.handover.Serving;
import dev.joingate.handover.Step;
import dev.joingate.pools.PoolView;
import dev.joingate.proxy.BindFailure;
import dev.joingate.proxy.Proxy;
import dev.joingate.proxy.RelayImport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The successor's side of a hand-over, on the thread that starts the daemon. */
final class TakeOver {
  private static final Logger LOG = LoggerFactory.getLogger(TakeOver.class);

  /** For every server that the old daemon uses. After that, one on each listener is enough. */
  private static final long FOR_ALL_SERVERS = Duration.ofSeconds(8).toNanos();

  private static final long FOR_ANY_SERVER = Duration.ofSeconds(15).toNanos();

  /** How long a port may stay taken after its old owner has died. */
  private static final long FOR_A_PORT = Duration.ofSeconds(1).toNanos();

  private final Predecessor old;
  private final HandOverSocket socket;
  private final Services daemon;
  private final BooleanSupplier cancelled;
  private Messages.State state;
  private @Nullable String unopened;

  /** Opens a port. */
  private interface Opening {
    void run() throws BindFailure;
  }

  TakeOver(Predecessor old, Services daemon, BooleanSupplier cancelled) {
    this.old = old;
    this.daemon = daemon;
    this.cancelled = cancelled;
    socket = old.socket();
    state = old.offer().state();
  }

  /** Returns with this process as the daemon, or throws with the old one serving. */
  void takeRelay() throws BindFailure {
    tryNewPorts();
    try (RelayImport relay = new RelayImport(daemon.proxy());
        RelayImport pools =
            state.pools() == null ? null : new RelayImport(daemon.pools().startRelay())) {
      makeRoom(relay);
      awaitDecision();
      daemon.endpoints().prepare();
      int count;
      try {
        inheritState();
        socket.send(Step.PAUSE);
        count = relay.receiveFrom(socket, Predecessor.PATIENCE);
        count += pools == null ? 0 : pools.receiveFrom(socket, Predecessor.PATIENCE);
        socket.send(Step.CONFIRM);
      } catch (IOException e) {
        // It may have carried on before it died, so what it sent cannot be trusted.
        relay.dropConnections();
        Optional.ofNullable(pools).ifPresent(RelayImport::dropConnections);
        requireDead(e);
        LOG.warn("the old daemon died in the hand-over, and its connections were reset");
        start(relay, pools);
        return;
      }
      start(relay, pools);
      try {
        socket.send(Step.SERVING);
      } catch (IOException e) {
        requireDead(e);
      }
      LOG.info("took over from joingate {}; open connections: {}", old.offer().version(), count);
    }
  }

  private void start(RelayImport relay, @Nullable RelayImport pools) throws BindFailure {
    Settings settings = daemon.cluster().settings();
    relay.start(settings.bound());
    if (pools != null) {
      pools.start(settings.host().pools().stream().map(TcpPool::listener).toList());
    }
    daemon.relays().forEach(one -> one.ping().join());
  }

  /** The rest, none of which can end the daemon. {@code openCommands} opens the command socket. */
  void takePorts(Runnable openCommands) {
    daemon.cluster().store().takeOver(daemon.background());
    daemon.cluster().control().watchServersOf(state.cluster());
    try {
      HandOverSocket.Message ports = socket.expect(Predecessor.PATIENCE, Step.PORTS);
      daemon.endpoints().receive(ports.sockets);
      Messages.Counters counters = ports.as(Messages.Counters.class);
      daemon.cluster().reloader().applied.add(counters.reloads());
      daemon.cluster().reloader().refused.add(counters.refusedReloads());
      daemon.proxy().addCounters(counters.listeners());
      daemon.pools().relay().ifPresent(relay -> relay.addCounters(counters.pools()));
      socket.expect(Predecessor.PATIENCE, Step.RELEASED);
    } catch (IOException e) {
      LOG.debug("the old daemon's ports are opened anew", e);
    }
    Settings settings = daemon.cluster().settings();
    daemon.endpoints().awaitReaders(true);
    open(daemon.endpoints()::openChecks);
    open(() -> daemon.proxy().listen(settings.bound(), settings.relaying()));
    open(() -> daemon.pools().bind(settings));
    daemon.pools().follow(settings);
    open(daemon.endpoints()::openAdmin);
    openCommands.run();
    daemon.background().execute(this::seeOut);
  }

  private void seeOut() {
    if (unopened != null) {
      socket.giveUp(unopened);
      daemon.endpoints().awaitReaders(false);
      return;
    }
    try (socket) {
      socket.send(Step.FINISHED);
      socket.awaitEnd();
    } catch (IOException e) {
      LOG.debug("the old daemon has ended already", e);
    }
    daemon.endpoints().awaitReaders(false);
  }

  /** New addresses are listened on only afterwards, since the old daemon may be in their way. */
  private void tryNewPorts() throws BindFailure {
    List<InetSocketAddress> held =
        old.offer().listening().stream().map(Messages.Address::toSocketAddress).toList();
    for (Map.Entry<String, InetSocketAddress> wanted : daemon.binds().entrySet()) {
      InetSocketAddress bind = wanted.getValue();
      if (held.stream().anyMatch(one -> Addresses.isSameBind(one, bind))
          || daemon.activation().holds(bind)) {
        continue;
      }
      long inTheWay = held.stream().filter(one -> Addresses.overlap(one, bind)).count();
      try {
        boolean othersToo =
            inTheWay > 0
                && bind.getAddress().isAnyLocalAddress()
                && listenersOn(bind.getPort()) > inTheWay;
        Proxy.tryBind(
            inTheWay > 0 && !othersToo ? new InetSocketAddress(bind.getAddress(), 0) : bind,
            daemon.cluster().settings().host().freeBind());
      } catch (IOException e) {
        throw new BindFailure(wanted.getKey(), bind, e);
      }
    }
  }

  /** At any address, and of any process. The kernel lists them before the connections. */
  private static long listenersOn(int port) throws IOException {
    long count = 0;
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      try (Stream<String> rows = Files.exists(table) ? Files.lines(table) : Stream.empty()) {
        count +=
            rows.skip(1)
                .map(row -> row.strip().split(" +", 5))
                .takeWhile(fields -> fields[3].equals("0A"))
                .filter(fields -> fields[1].endsWith(":%04X".formatted(port)))
                .count();
      }
    }
    return count;
  }

  private void makeRoom(RelayImport relay) {
    try {
      relay.makeRoom(old.offer().descriptors() + 64);
    } catch (IOException e) {
      throw Declined.notNow(String.valueOf(e.getMessage()));
    }
  }

  private void awaitDecision() {
    Serving before = old.offer().serving();
    while (true) {
      Snapshot snapshot = daemon.cluster().control().snapshot();
      long waited = daemon.cluster().loop().now();
      Optional<String> loss = before.lossWith(snapshot).or(this::lostPool);
      if (cancelled.getAsBoolean()) {
        throw Declined.notNow("this process was told to stop");
      }
      if (snapshot.settled()
          && loss.isEmpty()
          && (waited > FOR_ALL_SERVERS
              || (before.isMatchedBy(snapshot)
                  && daemon.pools().views().stream().allMatch(PoolView::isSettled)))) {
        return;
      }
      if (loss.isPresent() && waited > FOR_ANY_SERVER) {
        throw Declined.notNow(
            loss.get() + "\n  Fix: mend the configuration, or restart if that is what you want.");
      }
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }

  private Optional<String> lostPool() {
    Messages.Pools before = state.pools();
    return daemon.pools().views().stream()
        .filter(
            pool -> before != null && before.served().contains(pool.name()) && !pool.isServing())
        .findFirst()
        .map(
            pool ->
                "pool %s is served now, and would have no server\n  %s: %s"
                    .formatted(
                        pool.name(),
                        pool.servers().get(0).server().id(),
                        pool.servers().get(0).detail()));
  }

  private void inheritState() throws IOException {
    socket.send(Step.READY);
    state = socket.expect(Predecessor.PATIENCE, Step.STATE).as(Messages.State.class);
    if (state.cluster().homeChangedSince(old.offer().state().cluster())) {
      throw Declined.notNow("the home cluster changed meanwhile; run this again");
    }
    daemon.cluster().control().inherit(state.cluster()).join();
    Optional.ofNullable(state.pools()).ifPresent(daemon.pools()::inherit);
  }

  private void requireDead(IOException cause) {
    if (!Predecessor.hasDied(old.stateDir(), cause)) {
      throw Declined.notNow(Predecessor.explain(cause));
    }
  }

  private void unopened(BadConfiguration why) {
    unopened = "it could not open a port: " + why.getMessage() + " Then run `joingate upgrade`.";
    daemon.health().lacksPort(unopened);
  }

  private void open(Opening port) {
    long end = System.nanoTime() + FOR_A_PORT;
    while (true) {
      try {
        port.run();
        return;
      } catch (BindFailure e) {
        if (System.nanoTime() > end) {
          unopened(e.explain(daemon.cluster().settings()));
          return;
        }
      } catch (BadConfiguration e) {
        unopened(e);
        return;
      }
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
  }
}

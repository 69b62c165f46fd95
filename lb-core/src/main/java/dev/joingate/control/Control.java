package dev.joingate.control;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.admission.Admission;
import dev.joingate.admission.Evidence;
import dev.joingate.config.Settings;
import dev.joingate.discovery.Resolver;
import dev.joingate.discovery.Server;
import dev.joingate.discovery.Surroundings;
import dev.joingate.monitor.Loop;
import dev.joingate.monitor.Monitor;
import dev.joingate.monitor.PortMonitor;
import dev.joingate.monitor.ServerPort;
import dev.joingate.probes.Following;
import dev.joingate.probes.Probes;
import dev.joingate.routing.Owners;
import dev.joingate.routing.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Turns observations and commands into the next {@link Snapshot}. The loop's thread owns all state;
 * the public methods may be called from any thread.
 */
public final class Control {
  static final long TICK = Duration.ofMillis(100).toNanos();

  private final Loop loop;
  private final InstantSource wall;
  private final Connections connections;
  private final Saver saver;
  private final Monitor monitor;
  private final PortMonitor ports;
  private final ServerListUpdater serverList;
  private final ConnectionCloser closer;
  private final Journal journal = new Journal();
  private final ServerOrders orders;
  private volatile Consumer<Snapshot> observer = published -> {};
  private volatile Runnable onPublished = () -> {};
  private final Set<String> toProbe = ConcurrentHashMap.newKeySet();
  private final long startedAt;
  private Sources sources;
  private @Nullable Sources watchedWith;
  private List<Server> watched = List.of();
  private Owners owners = Table.EMPTY.owners();
  private @Nullable Surroundings ownersFrom;
  private Admission admission;
  private @Nullable Rebalance rebalance;
  private long rebalancedAt = Loop.NEVER;
  private boolean decisionDue;
  private boolean stopped;
  private volatile Snapshot snapshot;

  /**
   * What a reload replaces.
   *
   * @param authorities the fingerprints of the CAs that the probes trust now
   */
  public record Sources(Settings settings, Probes probes, Supplier<Set<String>> authorities) {}

  public Control(
      Sources sources,
      Loop loop,
      InstantSource wall,
      Resolver resolver,
      Connections connections,
      Saver saver) {
    this.sources = sources;
    this.loop = loop;
    this.wall = wall;
    this.connections = connections;
    this.saver = saver;
    monitor = new Monitor(loop, this::decideSoon, onlyLooks() ? null : this::following);
    ports = new PortMonitor(loop, this::decideSoon);
    serverList = new ServerListUpdater(loop, resolver, this::decideSoon);
    closer = new ConnectionCloser(connections);
    startedAt = loop.now();
    admission = Admission.start(saver.latest().history(), saver.latest().onceAdmitted(), startedAt);
    orders = new ServerOrders(loop, saver.latest(), !onlyLooks(), this::decideSoon);
    Evidence none =
        new Evidence(
            sources.settings(),
            List.of(),
            serverList.surroundings(),
            Map.of(),
            Map.of(),
            Set.of(),
            startedAt);
    Table waiting = Table.starting(sources.settings().listeners(), startedAt);
    snapshot = new Snapshot(none, admission, waiting, wall.instant(), Map.of(), List.of(), false);
  }

  public void start() {
    loop.soon(this::tick);
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  /** Shows every later snapshot to the observer, on the loop's thread. It must not block. */
  public void showTo(Consumer<Snapshot> next) {
    observer = next;
  }

  /** Runs this on the loop after each new snapshot, beside the observer. It must not block. */
  @API(status = INTERNAL)
  public void onPublished(Runnable action) {
    onPublished = action;
  }

  /** Probes a server ahead of its tick. However often it is called, one task is queued. */
  public void probe(String serverId) {
    if (toProbe.add(serverId)) {
      loop.soon(
          () -> {
            toProbe.remove(serverId);
            monitor.probeNow(serverId);
          });
    }
  }

  /**
   * A server gave a client no answer.
   *
   * @param atHello the connection was made, and it was the ClientHello that went unanswered
   */
  public void dialFailed(String listener, String serverId, boolean atHello) {
    probe(serverId);
    ports.dialFailed(new ServerPort(listener, serverId), atHello);
  }

  public void dialAnswered(String listener, String serverId) {
    ports.dialAnswered(listener, serverId);
  }

  public CompletableFuture<Snapshot> reconfigure(Sources next) {
    return command(
        () -> {
          sources = next;
          decide();
          return snapshot;
        });
  }

  /**
   * Stops new connections to a server, and after the timeout closes the rest. Here and below, an
   * empty word means a sidecar's own server.
   */
  public CompletableFuture<Done> drain(String word, @Nullable Duration timeout, boolean force) {
    return drain(word, timeout, force, false);
  }

  /** The same; {@code forShutdown} for a drain that ends with this process. */
  @API(status = INTERNAL)
  public CompletableFuture<Done> drain(
      String word, @Nullable Duration timeout, boolean force, boolean forShutdown) {
    return savedCommand(
        word,
        server -> {
          Duration usual = sources.settings().relaying().drainTimeout();
          orders.drain(
              server, Objects.requireNonNullElse(timeout, usual), force, forShutdown, snapshot);
        });
  }

  public CompletableFuture<Done> undrain(String word) {
    return savedCommand(word, server -> orders.undrain(server, snapshot));
  }

  /** Makes a server's cluster home. */
  public CompletableFuture<Done> adopt(String word) {
    return savedCommand(
        word,
        server -> {
          Evidence evidence = evidence();
          publish(orders.adopt(server, admission, evidence), evidence);
        });
  }

  /**
   * A command that has been carried out.
   *
   * @param saved whether it will outlast a restart
   */
  public record Done(Server server, boolean saved) {}

  /** Starts a rebalance in place of any that is running. */
  public CompletableFuture<Rebalance.Progress> rebalance(double perSecond) {
    return command(
        () -> {
          // Slow start would send the closed clients straight back.
          rebalancedAt = loop.now();
          decide();
          rebalance = new Rebalance(snapshot.table(), connections, perSecond);
          return rebalance.progress();
        });
  }

  public CompletableFuture<Rebalance.Progress> rebalanceProgress() {
    return command(
        () -> rebalance == null ? new Rebalance.Progress(0, 0, true) : rebalance.progress());
  }

  /** Keeps the pools' drained servers in the state file. The result says whether it was written. */
  @API(status = INTERNAL)
  public CompletableFuture<Boolean> savePoolDrains(Map<String, Set<String>> drains) {
    return commandThatSaves(
        () -> {
          orders.setPoolDrains(drains);
          return saver.flush(saved());
        });
  }

  /** For a successor. */
  @API(status = INTERNAL)
  public CompletableFuture<LiveState> liveState() {
    return command(
        () ->
            new LiveState(
                StateFormat.write(saved()),
                orders.live(evidence()),
                admission.flapping(loop.now()),
                watched.stream().filter(this::hasConnections).map(LiveState.Watched::of).toList()));
  }

  /** Takes over the drains and flap counts of the daemon whose connections are about to come. */
  @API(status = INTERNAL)
  public CompletableFuture<Snapshot> inherit(LiveState state) {
    return command(
        () -> {
          orders.inherit(state.orders(), evidence());
          admission = admission.inheriting(state.flapping(), loop.now());
          decide();
          return snapshot;
        });
  }

  /** Once those connections are here: judges their servers too, listed or not. */
  @API(status = INTERNAL)
  public void watchServersOf(LiveState state) {
    loop.soon(
        () -> {
          serverList.watchToo(
              state.watched().stream().map(one -> one.leaving(sources.settings())).toList());
          decide();
        });
  }

  /** Closes the probes and writes the state. */
  public CompletableFuture<Boolean> stop() {
    return commandThatSaves(
        () -> {
          stopped = true;
          monitor.close();
          ports.close();
          return saver.flush(saved());
        });
  }

  private <T> CompletableFuture<T> command(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, loop::soon);
  }

  private <T> CompletableFuture<T> commandThatSaves(Supplier<CompletableFuture<T>> work) {
    return CompletableFuture.completedFuture(work).thenComposeAsync(Supplier::get, loop::soon);
  }

  private CompletableFuture<Done> savedCommand(String word, Consumer<Server> change) {
    return commandThatSaves(
        () -> {
          Server server = snapshot.meantBy(word);
          change.accept(server);
          decide();
          return saver.flush(saved()).thenApply(written -> new Done(server, written));
        });
  }

  private void tick() {
    if (stopped) {
      return;
    }
    // On the probes' beat, which spares a wake-up.
    loop.after(TICK - Math.floorMod(loop.now(), TICK), this::tick);
    if (!IdleCheck.holds(snapshot, monitor.observations(), ports.statuses(), loop.now())) {
      decide();
    }
    closer.run(snapshot, TICK);
    if (rebalance != null) {
      rebalance.run(snapshot.table(), TICK);
    }
  }

  private void decideSoon() {
    if (!decisionDue) {
      decisionDue = true;
      loop.soon(this::decide);
    }
  }

  private void decide() {
    decisionDue = false;
    if (stopped) {
      return;
    }
    followServers();
    orders.update(watched, owners, monitor.observations(), snapshot);
    Evidence evidence = evidence();
    Admission before = admission;
    publish(admission.next(evidence), evidence);
    orders.followAdoptions(snapshot, sources.probes()).ifPresent(next -> publish(next, evidence));
    for (Server server : evidence.servers()) {
      if (!before
          .awaitingSecondPass(server.id())
          .containsAll(admission.awaitingSecondPass(server.id()))) {
        monitor.probeNow(server.id());
        ports.retry(server.id());
      }
    }
    ports.want(
        port ->
            orders.awaits(port)
                || admission.needsPortCheck(
                    port, connections.open(port.listener(), port.serverId()) > 0));
    if (!admission.history().members().equals(before.history().members())) {
      decideSoon();
    }
  }

  private void followServers() {
    Settings settings = sources.settings();
    serverList.update(settings, admission.history(), monitor.observations(), this::hasConnections);
    List<Server> servers = serverList.servers();
    orders.local().forgetAbsent(servers, snapshot);
    if (servers.equals(watched)
        && sources.equals(watchedWith)
        && serverList.surroundings().equals(ownersFrom)) {
      return;
    }
    journal.noteServers(watched, servers);
    Set<String> ids = servers.stream().map(Server::id).collect(Collectors.toSet());
    watched.stream()
        .map(Server::id)
        .filter(id -> !ids.contains(id))
        .forEach(id -> orders.local().passOn(id, servers));
    monitor.watch(servers, settings, sources.probes());
    // A command that only looks has no clients, so their ports say nothing to it.
    ports.watch(servers, onlyLooks() ? List.of() : settings.bound(), sources.probes());
    connections.serversAre(ids);
    owners = new Owners(servers, serverList.surroundings());
    watched = servers;
    watchedWith = sources;
    ownersFrom = serverList.surroundings();
  }

  private boolean onlyLooks() {
    return connections.equals(Connections.NONE);
  }

  private Following following(String serverId) {
    return snapshot.following(serverId, connections);
  }

  private boolean hasConnections(Server server) {
    return connections.openAnywhere(sources.settings(), server.id()) > 0;
  }

  private Evidence evidence() {
    return new Evidence(
        sources.settings(),
        watched,
        serverList.surroundings(),
        monitor.observations(),
        orders.local().ends(),
        sources.authorities().get(),
        loop.now(),
        ports.statuses(),
        orders.serverDrains());
  }

  private void publish(Admission next, Evidence evidence) {
    Instant time = wall.instant();
    journal.note(admission, next, evidence, time);
    admission = next;
    Set<String> inDoubt =
        watched.stream().map(Server::id).filter(monitor::isInDoubt).collect(Collectors.toSet());
    Table table = snapshot.table().next(next, evidence, owners, inDoubt::contains, rebalancedAt);
    boolean settled =
        snapshot.settled()
            || evidence.now() - startedAt > Table.LONGEST_WAIT
            || evidence.servers().stream().noneMatch(server -> next.isUndecided(server.id()));
    snapshot =
        new Snapshot(
            evidence,
            next,
            table,
            time,
            journal.since(),
            journal.changes(),
            settled,
            orders.adoption(evidence),
            inDoubt);
    saver.offer(saved(), evidence.now());
    observer.accept(snapshot);
    onPublished.run();
  }

  private Saved saved() {
    return orders.saved(admission, sources.settings());
  }
}

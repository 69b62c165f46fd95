package dev.joingate.proxy;

import static java.util.Objects.requireNonNull;
import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.config.Listener;
import dev.joingate.config.Settings;
import dev.joingate.config.TcpPool;
import dev.joingate.control.Connections;
import dev.joingate.handover.Messages;
import dev.joingate.handover.ReceivedSockets;
import io.netty.channel.IoEventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.unix.Socket;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apiguardian.api.API;

/** The relay as a whole: its event loops and its listeners. Safe for any thread but those loops. */
public final class Proxy implements Connections, AutoCloseable {
  private static final int MOST_LOOPS = 8;
  private static final String POOLS = "pools";

  private final MultiThreadIoEventLoopGroup loops;
  private final List<Worker> workers = new ArrayList<>();
  private final Limits limits;
  private final Backlog backlog = new Backlog();
  private final Map<String, Traffic> traffic = new ConcurrentHashMap<>();
  private final Map<String, Acceptor> acceptors = new HashMap<>();
  private final List<Acceptor> unstarted = new ArrayList<>();
  private final AtomicReference<CompletableFuture<Void>> lastOrder =
      new AtomicReference<>(CompletableFuture.completedFuture(null));
  private final Map<String, Socket> inherited = new HashMap<>();
  private final String section;
  private volatile Settings.Relaying relaying;
  private volatile boolean freeBind;

  public Proxy(Gate gate, Settings.Relaying relaying) {
    this(gate, relaying, usualThreads(), Limits.ofThisProcess());
  }

  Proxy(Gate gate, Settings.Relaying relaying, int threads, long descriptorLimit) {
    this("listeners", "relay", gate, relaying, threads, descriptorLimit);
  }

  /** {@code section} is where its listeners stand in the configuration. */
  private Proxy(
      String section,
      String threadName,
      Gate gate,
      Settings.Relaying relaying,
      int threads,
      long descriptorLimit) {
    this.section = section;
    Epoll.ensureAvailability();
    this.relaying = relaying;
    limits = new Limits(descriptorLimit);
    loops =
        new MultiThreadIoEventLoopGroup(
            threads, new DefaultThreadFactory(threadName, true), EpollIoHandler.newFactory());
    loops.forEach(
        loop -> workers.add(new Worker((IoEventLoop) loop, gate, limits, backlog, this::relaying)));
  }

  /** A second relay, whose listeners are pools. */
  @API(status = INTERNAL)
  public static Proxy forPools(Gate gate, Settings.Relaying relaying) {
    return new Proxy(POOLS, "pool-relay", gate, relaying, usualThreads(), Limits.ofThisProcess());
  }

  private static int usualThreads() {
    return Math.min(Runtime.getRuntime().availableProcessors(), MOST_LOOPS);
  }

  /**
   * Treats the new clients of these pools by their settings, on descriptors taken from the other.
   */
  @API(status = INTERNAL)
  public void servePools(List<TcpPool> pools, Proxy controlPlane) {
    pools.forEach(pool -> traffic(pool.name()).pool = pool);
    // A pool that has been removed may still have its connections.
    long most = pools.stream().mapToLong(TcpPool::maxConnections).sum();
    limits.takeShareOf(controlPlane.limits, Math.max(most, connections()));
  }

  /**
   * Resets the connections that have bytes waiting, and have been seen to move none for so long.
   */
  @API(status = INTERNAL)
  @SuppressWarnings("FutureReturnValueIgnored") // Closing a connection does not fail.
  public void resetStalled(Duration time) {
    onEveryLoop(worker -> worker.connections().forEach(one -> one.resetIfStalled(time.toNanos())));
  }

  /** The counters for a connection that is handed over. Its pool may be gone from the settings. */
  Traffic trafficOfReceived(String listener) {
    Traffic found = traffic(listener);
    if (found.pool == null && section.equals(POOLS)) {
      found.pool = TcpPool.removed(listener);
    }
    return found;
  }

  /** Whether later binds may name an address that the host does not hold. */
  @API(status = INTERNAL)
  public void setFreeBind(boolean free) {
    freeBind = free;
  }

  /** Why the relay cannot run on this machine, if it cannot. */
  public static Optional<String> obstacle() {
    return Optional.ofNullable(Epoll.unavailabilityCause()).map(String::valueOf);
  }

  /**
   * Gives the listeners of these names a socket that another process holds too. It is never closed
   * or shut down, so clients queue on it whenever nobody accepts. Call this before {@link #listen}.
   */
  public synchronized void inherit(Map<String, Socket> sockets) {
    inherited.putAll(sockets);
  }

  /**
   * Listens on exactly these from now on, or on failure stays as it was. Open connections are not
   * touched, and a listener whose address is unchanged keeps its socket.
   */
  public synchronized void listen(List<Listener> listeners, Settings.Relaying next)
      throws BindFailure {
    bind(listeners, next);
    accept();
  }

  /** Starts to accept on the sockets that {@link #bind} opened, if they are still open. */
  public synchronized void accept() {
    unstarted.forEach(Acceptor::start);
    unstarted.clear();
  }

  /** As {@link #listen}, but the clients of a new socket queue until {@link #accept}. */
  public synchronized void bind(List<Listener> listeners, Settings.Relaying next)
      throws BindFailure {
    Map<String, InetSocketAddress> wanted = new LinkedHashMap<>();
    listeners.forEach(listener -> wanted.put(listener.name(), listener.bind()));
    Map<String, InetSocketAddress> before = new HashMap<>();
    acceptors.forEach((name, acceptor) -> before.put(name, acceptor.bind));
    try {
      bindExactly(wanted, new ReceivedSockets());
    } catch (BindFailure e) {
      bindExactly(before, new ReceivedSockets());
      accept();
      throw e;
    }
    relaying = next;
  }

  /** Accepts on those of the listeners that need no new socket. There must be no others yet. */
  synchronized void listenOn(ReceivedSockets received, List<Listener> listeners)
      throws BindFailure {
    Map<String, InetSocketAddress> wanted = new LinkedHashMap<>();
    for (Listener listener : listeners) {
      if (inherited.containsKey(listener.name()) || received.has(listener.bind())) {
        wanted.put(listener.name(), listener.bind());
      }
    }
    bindExactly(wanted, received);
    accept();
  }

  /** Fails as listening there would, but takes no client. */
  @API(status = INTERNAL)
  public static void tryBind(InetSocketAddress bind, boolean free) throws IOException {
    Sockets.close(Sockets.bind(bind, free), false);
  }

  private void bindExactly(Map<String, InetSocketAddress> wanted, ReceivedSockets received)
      throws BindFailure {
    Map<String, InetSocketAddress> missing = new LinkedHashMap<>(wanted);
    List<String> obsolete = new ArrayList<>();
    acceptors.forEach(
        (name, acceptor) -> {
          if (!missing.remove(name, acceptor.bind)) {
            obsolete.add(name);
          }
        });
    // An old socket makes way early only for its own port, so most failures disturb nothing.
    Map<String, Socket> opened = new HashMap<>();
    for (Map.Entry<String, InetSocketAddress> entry : missing.entrySet()) {
      int port = entry.getValue().getPort();
      for (String name : obsolete) {
        Acceptor old = acceptors.get(name);
        if (old != null && old.bind.getPort() == port) {
          stop(name);
        }
      }
      try {
        Socket held = inherited.get(entry.getKey());
        Socket given = held == null ? received.take(entry.getValue()) : held;
        opened.put(
            entry.getKey(),
            given == null ? Sockets.listen(entry.getValue(), freeBind) : Sockets.listen(given));
      } catch (IOException e) {
        opened.keySet().removeAll(inherited.keySet());
        opened.values().forEach(socket -> Sockets.close(socket, false));
        throw new BindFailure(section + "." + entry.getKey() + ".bind", entry.getValue(), e);
      }
    }
    obsolete.forEach(this::stop);
    opened.forEach(
        (name, socket) -> {
          InetSocketAddress bind = requireNonNull(wanted.get(name));
          Acceptor acceptor =
              new Acceptor(bind, socket, inherited.containsKey(name), traffic(name), workers);
          acceptors.put(name, acceptor);
          unstarted.add(acceptor);
        });
  }

  private void stop(String listener) {
    Acceptor acceptor = acceptors.remove(listener);
    if (acceptor != null) {
      unstarted.remove(acceptor);
      acceptor.stop();
    }
  }

  public synchronized void stopAccepting() {
    List.copyOf(acceptors.keySet()).forEach(this::stop);
  }

  public Traffic traffic(String listener) {
    return traffic.computeIfAbsent(listener, Traffic::new);
  }

  /** All client connections, with a server or not. */
  public int connections() {
    return limits.connections();
  }

  /** The most connections that the configuration and the descriptor limit allow. */
  public long capacity() {
    return Math.min(relaying.maxConnections(), limits.capacity());
  }

  /** Bytes waiting for a slow reader. */
  public long buffered() {
    return backlog.held();
  }

  /** Completes with whether any connection has not yet been silent for this long. */
  @API(status = INTERNAL)
  public CompletableFuture<Boolean> isBusy(Duration silence) {
    AtomicBoolean busy = new AtomicBoolean();
    return onEveryLoop(
            worker -> {
              if (worker.connections().stream().anyMatch(one -> one.isBusy(silence.toMillis()))) {
                busy.set(true);
              }
            })
        .thenApply(done -> busy.get());
  }

  /** By listener. */
  @API(status = INTERNAL)
  public Map<String, Messages.ListenerCounters> counters() {
    Map<String, Messages.ListenerCounters> all = new HashMap<>();
    traffic.forEach((listener, one) -> all.put(listener, one.counters()));
    return all;
  }

  @API(status = INTERNAL)
  public void addCounters(Map<String, Messages.ListenerCounters> earlier) {
    earlier.forEach((listener, counters) -> traffic(listener).add(counters));
  }

  synchronized List<Acceptor> acceptors() {
    return List.copyOf(acceptors.values());
  }

  List<Worker> workers() {
    return workers;
  }

  Backlog backlog() {
    return backlog;
  }

  /** Completes when every event loop has had a turn. */
  public CompletableFuture<Void> ping() {
    return onEveryLoop(worker -> {});
  }

  CompletableFuture<Void> onEveryLoop(Consumer<Worker> task) {
    return CompletableFuture.allOf(
        workers.stream()
            .map(worker -> CompletableFuture.runAsync(() -> task.accept(worker), worker.loop))
            .toArray(CompletableFuture<?>[]::new));
  }

  @Override
  public Set<String> listeners() {
    return Set.copyOf(traffic.keySet());
  }

  @Override
  public int open(String listener, String serverId) {
    return traffic(listener).open(serverId);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It fails only at shutdown, which closes them all.
  public void close(String listener, String serverId, int count, String cause, boolean reset) {
    if (count <= 0 || loops.isShuttingDown()) {
      return;
    }
    Traffic.Tally server = traffic(listener).tally(serverId);
    // One order at a time, or two would name the same connection.
    CompletableFuture<Void> mine = new CompletableFuture<>();
    lastOrder
        .getAndSet(mine)
        .thenCompose(done -> closeOldest(server, count, cause, reset))
        .whenComplete((done, fault) -> mine.complete(null));
  }

  /** Each loop names its oldest, so that no young connection goes while another loop has older. */
  private CompletableFuture<Void> closeOldest(
      Traffic.Tally server, int count, String cause, boolean reset) {
    Queue<Connection> named = new ConcurrentLinkedQueue<>();
    return onEveryLoop(worker -> named.addAll(worker.oldest(server, count)))
        .thenRun(
            () ->
                named.stream()
                    .sorted(Comparator.comparingLong(connection -> connection.arrivedAt))
                    .limit(count)
                    .forEach(old -> old.worker.loop.execute(() -> old.close(cause, reset))));
  }

  @Override
  public void serversAre(Set<String> serverIds) {
    limits.reserveFor(serverIds.size());
    traffic.values().forEach(listener -> listener.forgetAllBut(serverIds));
  }

  private Settings.Relaying relaying() {
    return relaying;
  }

  @Override
  public void close() {
    stopAccepting();
    loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
  }
}

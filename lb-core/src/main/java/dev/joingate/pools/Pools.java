package dev.joingate.pools;

import static java.util.Objects.requireNonNull;
import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.admission.State;
import dev.joingate.config.Settings;
import dev.joingate.config.TcpPool;
import dev.joingate.discovery.Resolver;
import dev.joingate.handover.Messages;
import dev.joingate.monitor.Loop;
import dev.joingate.monitor.ThreadLoop;
import dev.joingate.proxy.BindFailure;
import dev.joingate.proxy.Proxy;
import java.net.InetAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A daemon's pools. Their relay has threads, buffers and descriptors of its own, so that the public
 * cannot starve the API. A daemon that never has a pool starts none of it. Safe for any thread.
 */
@API(status = INTERNAL)
public final class Pools implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pools.class);
  private static final int MOST_ADDRESSES = 256;
  private static final Duration STALLED_AFTER = Duration.ofSeconds(1);

  private final Proxy controlPlane;
  private final Executor background;
  private final Map<String, Set<String>> savedDrains;
  private final Function<Map<String, Set<String>>, CompletableFuture<Boolean>> saveDrains;
  private volatile @Nullable Running running;
  private volatile Settings settings;

  private record Running(ThreadLoop loop, NetworkCheck check, PoolControl control, Proxy relay) {}

  /**
   * A server of a pool, as an order means it.
   *
   * @param open its connections now
   */
  public record Found(String pool, String server, boolean drained, boolean usable, int open) {}

  /**
   * Starts checking, and opens no port.
   *
   * @param controlPlane the relay whose descriptors these share
   * @param saveDrains writes the drained servers by pool, and says whether it could
   */
  public Pools(
      Settings settings,
      Proxy controlPlane,
      Executor background,
      Map<String, Set<String>> savedDrains,
      Function<Map<String, Set<String>>, CompletableFuture<Boolean>> saveDrains) {
    this.settings = settings;
    this.controlPlane = controlPlane;
    this.background = background;
    this.savedDrains = savedDrains;
    this.saveDrains = saveDrains;
    follow(settings);
  }

  /** Opens exactly these pools' ports, or on failure none. Clients queue until {@link #follow}. */
  public void bind(Settings next) throws BindFailure {
    if (running != null || !next.host().pools().isEmpty()) {
      Proxy relay = startRelay();
      relay.setFreeBind(next.host().freeBind());
      relay.bind(next.host().pools().stream().map(TcpPool::listener).toList(), next.relaying());
    }
  }

  /** Checks and serves these pools from now on. */
  public void follow(Settings next) {
    settings = next;
    List<TcpPool> pools = next.host().pools();
    if (running != null || !pools.isEmpty()) {
      Proxy relay = startRelay();
      relay.servePools(pools, controlPlane);
      onLoop(control -> control.configure(pools, next.discovery().dnsInterval()));
      relay.accept();
    }
  }

  /** Empty if there has never been a pool. */
  public Optional<Proxy> relay() {
    return Optional.ofNullable(running).map(Running::relay);
  }

  /** Also for the connections of pools that only the old daemon of a hand-over had. */
  public synchronized Proxy startRelay() {
    Running now = running;
    if (now != null) {
      return now.relay();
    }
    ThreadLoop loop = new ThreadLoop("pools");
    NetworkCheck check = new NetworkCheck();
    Resolver resolver = new Resolver(InetAddress::getAllByName, background, true, MOST_ADDRESSES);
    PoolControl control = new PoolControl(loop, InstantSource.system(), resolver, check);
    Proxy relay = Proxy.forPools(control, settings.relaying());
    running = new Running(loop, check, control, relay);
    onLoop(
        same -> {
          // A drain from before a restart has had its time.
          savedDrains.forEach((pool, ids) -> ids.forEach(id -> same.drains.begin(pool, id, 0)));
          same.configure(settings.host().pools(), settings.discovery().dnsInterval());
          same.start(relay, this::saveSoon);
          guardMemory(loop, relay, false);
        });
    return relay;
  }

  public List<PoolView> views() {
    Running now = running;
    return now == null ? List.of() : now.control().views();
  }

  /** The servers that any of these words mean, in that pool or, with null, in every one. */
  public List<Found> find(Collection<String> words, @Nullable String pool) {
    List<Found> found = new ArrayList<>();
    for (PoolView view : views()) {
      for (PoolView.Standing one : view.servers()) {
        if ((pool == null || pool.equals(view.name()))
            && words.stream().anyMatch(one.server()::isCalled)) {
          String id = one.server().id();
          boolean drained = one.state() == State.DRAINING;
          int open = startRelay().open(view.name(), id);
          found.add(new Found(view.name(), id, drained, one.state().usable(), open));
        }
      }
    }
    return found;
  }

  /** True if the drains are on disk. */
  public boolean drain(List<Found> servers, Duration timeout) {
    return change(
        control -> {
          long endsAt = control.now() + timeout.toNanos();
          servers.forEach(one -> control.drains.begin(one.pool(), one.server(), endsAt));
        });
  }

  /** True if the drains are on disk. */
  public boolean undrain(List<Found> servers) {
    return change(
        control -> servers.forEach(one -> control.drains.cancel(one.pool(), one.server())));
  }

  /** For a successor. Null if there has never been a pool. */
  public Messages.@Nullable Pools state() {
    Running now = running;
    if (now == null) {
      return null;
    }
    List<String> served = views().stream().filter(PoolView::isServing).map(PoolView::name).toList();
    return CompletableFuture.supplyAsync(
            () -> new Messages.Pools(served, now.control().drains.left(now.loop().now())),
            now.loop()::soon)
        .join();
  }

  /** Takes over the drains of the daemon whose connections are about to come. */
  public void inherit(Messages.Pools state) {
    change(control -> control.drains.replaceWith(state.drainsEndInMillis(), control.now()));
  }

  @Override
  public void close() {
    Running now = running;
    if (now != null) {
      now.relay().close();
      now.loop().close();
      now.check().close();
    }
  }

  /** Clients that have stopped reading must not take the memory that the API's sockets need. */
  private static void guardMemory(Loop loop, Proxy relay, boolean wasShort) {
    boolean isShort = relay.connections() > 0 && TcpMemory.isShort();
    if (isShort) {
      relay.resetStalled(STALLED_AFTER);
    }
    if (isShort && !wasShort) {
      LOG.warn(
          "the kernel is short of memory for TCP, so the pools' connections that have stalled are"
              + " reset; lower the pools' limits, or raise net.ipv4.tcp_mem");
    }
    loop.after(STALLED_AFTER.toNanos(), () -> guardMemory(loop, relay, isShort));
  }

  private boolean change(Consumer<PoolControl> drains) {
    AtomicReference<CompletableFuture<Boolean>> saved = new AtomicReference<>();
    onLoop(
        control -> {
          drains.accept(control);
          control.publish();
          saved.set(saveDrains.apply(control.drains.servers()));
        });
    return requireNonNull(saved.get()).join();
  }

  @SuppressWarnings({
    "FutureReturnValueIgnored",
    "ReturnValueIgnored"
  }) // A failed write is a warning in the status.
  private void saveSoon() {
    saveDrains.apply(requireNonNull(running).control().drains.servers());
  }

  private void onLoop(Consumer<PoolControl> work) {
    Running now = requireNonNull(running);
    CompletableFuture.runAsync(() -> work.accept(now.control()), now.loop()::soon).join();
  }
}

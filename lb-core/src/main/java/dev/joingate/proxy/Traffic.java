package dev.joingate.proxy;

import static java.util.Objects.requireNonNull;
import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.config.Addresses;
import dev.joingate.config.TcpPool;
import dev.joingate.handover.Messages;
import dev.joingate.routing.ClientTurns;
import dev.joingate.routing.HedgeBudget;
import dev.joingate.routing.Load;
import dev.joingate.routing.ShortConnections;
import java.net.InetAddress;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The counters of one listener. Safe for any thread. */
public final class Traffic {
  private static final Logger LOG = LoggerFactory.getLogger(Traffic.class);
  private static final long WARN_EVERY = Duration.ofSeconds(30).toNanos();

  final String listener;

  /** Counts a pool's clients against its own limits. */
  final Limits ofPool = new Limits(Long.MAX_VALUE);

  /** Null for the control plane's listeners. */
  volatile @Nullable TcpPool pool;

  final LongAdder replays = new LongAdder();
  final LongAdder hedges = new LongAdder();
  final LongAdder selfAvoided = new LongAdder();
  final AtomicInteger turn = new AtomicInteger();
  final HedgeBudget hedgeBudget = new HedgeBudget();
  final ClientTurns clientTurns = new ClientTurns();
  final Load load =
      new Load() {
        @Override
        public int open(String serverId) {
          return Traffic.this.open(serverId);
        }

        @Override
        public boolean endsConnectionsAtOnce(String serverId) {
          Tally tally = tallies.get(serverId);
          return tally != null && tally.shortConnections.prevail();
        }
      };
  private final Map<String, Tally> tallies = new ConcurrentHashMap<>();
  private final Map<Refusal, AtomicLong> refusals = new EnumMap<>(Refusal.class);
  private final Map<Refusal, Long> warnedAt = new ConcurrentHashMap<>();
  private final AtomicLong usualAnswer = new AtomicLong();

  /** The counters of one server on this listener. */
  public static final class Tally {
    final AtomicInteger open = new AtomicInteger();
    final ShortConnections shortConnections = new ShortConnections();
    final LongAdder served = new LongAdder();
    final LongAdder toServer = new LongAdder();
    final LongAdder toClient = new LongAdder();

    public long served() {
      return served.sum();
    }

    public long bytesToServer() {
      return toServer.sum();
    }

    public long bytesToClient() {
      return toClient.sum();
    }
  }

  Traffic(String listener) {
    this.listener = listener;
    for (Refusal refusal : Refusal.values()) {
      refusals.put(refusal, new AtomicLong());
    }
  }

  /** Connections to the server, those still in their handshake too. */
  public int open(String serverId) {
    Tally tally = tallies.get(serverId);
    return tally == null ? 0 : tally.open.get();
  }

  /** The servers that have any, by id. */
  @API(status = INTERNAL)
  public Map<String, Integer> openByServer() {
    Map<String, Integer> open = new TreeMap<>();
    tallies.forEach((id, tally) -> open.put(id, tally.open.get()));
    open.values().removeIf(count -> count == 0);
    return open;
  }

  /** A pool's clients, with a server or not. */
  @API(status = INTERNAL)
  public int poolClients() {
    return ofPool.connections();
  }

  public Tally tally(String serverId) {
    Tally tally = tallies.get(serverId);
    return tally != null ? tally : tallies.computeIfAbsent(serverId, id -> new Tally());
  }

  public long refusals(Refusal cause) {
    return requireNonNull(refusals.get(cause)).get();
  }

  /** Clients sent to another server because the first failed them. */
  public long replays() {
    return replays.sum();
  }

  /** Clients offered to a second server because the first was slow. */
  public long hedges() {
    return hedges.sum();
  }

  public long selfRoutesAvoided() {
    return selfAvoided.sum();
  }

  Messages.ListenerCounters counters() {
    Map<String, Long> refused = new HashMap<>();
    refusals.forEach((cause, count) -> refused.put(cause.id(), count.get()));
    Map<String, Messages.ServerCounters> servers = new HashMap<>();
    tallies.forEach(
        (id, tally) ->
            servers.put(
                id,
                new Messages.ServerCounters(
                    tally.served(), tally.bytesToServer(), tally.bytesToClient())));
    return new Messages.ListenerCounters(
        replays(), hedges(), selfRoutesAvoided(), refused, servers);
  }

  void add(Messages.ListenerCounters earlier) {
    replays.add(earlier.replays());
    hedges.add(earlier.hedges());
    selfAvoided.add(earlier.selfRoutesAvoided());
    refusals.forEach(
        (cause, count) -> count.addAndGet(earlier.refusals().getOrDefault(cause.id(), 0L)));
    earlier
        .servers()
        .forEach(
            (id, counters) -> {
              Tally tally = tally(id);
              tally.served.add(counters.served());
              tally.toServer.add(counters.bytesToServer());
              tally.toClient.add(counters.bytesToClient());
            });
  }

  void forgetAllBut(Set<String> serverIds) {
    tallies.entrySet().removeIf(e -> !serverIds.contains(e.getKey()) && open(e.getKey()) == 0);
  }

  /** The time that servers usually take to answer a ClientHello. */
  long usualAnswer() {
    return usualAnswer.get();
  }

  void answered(long took) {
    // A sample lost to a race does not matter to an average.
    long usual = usualAnswer.get();
    usualAnswer.lazySet(usual + (took - usual) / 16);
  }

  void refused(Refusal cause, InetAddress client, long now) {
    long count = requireNonNull(refusals.get(cause)).incrementAndGet();
    Long last = warnedAt.get(cause);
    if (last == null || now - last > WARN_EVERY) {
      warnedAt.put(cause, now);
      LOG.warn(
          "{}: refused a connection from {} ({} so far): {}",
          listener,
          Addresses.text(client),
          count,
          pool == null ? cause.explanation : cause.explanationIn(listener));
    }
  }
}

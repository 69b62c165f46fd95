package dev.joingate.checks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joingate.control.Followers;
import dev.joingate.control.Snapshot;
import dev.joingate.probes.SidecarReport;
import dev.joingate.probes.sidecar.StreamFormat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Pushes a sidecar's facts to its readers. Each line is encoded once for all of them. The port's
 * thread owns it, except where a method says otherwise.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The tasks return nothing.
final class FactsStream {
  /** Its end is the connection's, so a line is the same bytes for every reader. */
  private static final String HEAD =
      """
      HTTP/1.1 200 OK\r
      Content-Type: application/x-ndjson\r
      Cache-Control: no-store\r
      X-Content-Type-Options: nosniff\r
      Connection: close\r
      %s: %s\r
      \r
      """;

  /** A server is admitted on its second pass, which a new reader should not have to wait for. */
  private static final int FIRST_FAST_TICKS = 3;

  /** A reader's number spreads the slow heartbeats over the ticks. */
  private record Turn(long number, long firstTick) {}

  /** TLS takes 16 KiB for each write, however short. Small chunks: 256 KiB of each kind. */
  private final ByteBufAllocator buffers =
      new PooledByteBufAllocator(false, 1, 1, 8192, 5, 0, 0, false);

  private final EventExecutor thread;
  private final Supplier<Snapshot> snapshots;
  private final LongSupplier clock;
  private final FactLines lines = new FactLines();

  private final Map<StreamReader, Turn> readers = new HashMap<>();

  private final AtomicBoolean lookIsDue = new AtomicBoolean();
  private volatile boolean ticking;
  private long ticks;
  private long turns;

  FactsStream(EventExecutor thread, Supplier<Snapshot> snapshots, LongSupplier clock) {
    this.thread = thread;
    this.snapshots = snapshots;
    this.clock = clock;
  }

  /** For any thread: there is a new snapshot. */
  void changed() {
    if (ticking && lookIsDue.compareAndSet(false, true)) {
      try {
        thread.execute(
            () -> {
              lookIsDue.set(false);
              push(clock.getAsLong(), false);
            });
      } catch (RejectedExecutionException closed) {
        ticking = false;
      }
    }
  }

  boolean hasFacts() {
    return snapshots.get().thisMachine().isPresent();
  }

  /** Sends the facts at once, and from then on every line. */
  void add(Channel channel, StreamReader reader) {
    if (!ticking) {
      ticking = true;
      tickAt(clock.getAsLong());
    }
    long now = clock.getAsLong();
    Optional<SidecarReport> report = push(now, false);
    if (report.isEmpty()) {
      reader.close();
      return;
    }
    channel.config().setAllocator(buffers);
    readers.put(reader, new Turn(turns++, ticks));
    channel.closeFuture().addListener(closed -> readers.remove(reader));
    String head =
        HEAD.formatted(StreamFormat.HEARTBEAT_HEADER, reader.place.heartbeat().toMillis());
    send(head + StreamFormat.facts(report.get(), millis(now)), List.of(reader));
  }

  /** Those that serve many clients go first. False if there was none left. */
  boolean closeOne() {
    Optional<StreamReader> next =
        readers.keySet().stream().min(Comparator.comparingInt(reader -> reader.place.ticks()));
    next.ifPresent(readers::remove);
    next.ifPresent(StreamReader::close);
    return next.isPresent();
  }

  List<Followers.Balancer> balancers() {
    return readers.keySet().stream()
        .filter(reader -> reader.isBalancer)
        .map(StreamReader::asBalancer)
        .toList();
  }

  /** On the probes' beat, which spares every other wake-up. */
  private void tickAt(long now) {
    long tick = ReaderLimits.TICK.toNanos();
    thread.schedule(this::tick, tick - Math.floorMod(now, tick), TimeUnit.NANOSECONDS);
  }

  private void tick() {
    ticking = !readers.isEmpty();
    if (ticking) {
      tickAt(clock.getAsLong());
      ticks++;
      push(clock.getAsLong(), true);
    }
  }

  /** Sends any news to all, or else on a tick a heartbeat to those that are due one. */
  private Optional<SidecarReport> push(long now, boolean onTick) {
    Optional<SidecarReport> report = Facts.of(snapshots.get(), now);
    if (report.isEmpty()) {
      List.copyOf(readers.keySet()).forEach(StreamReader::close);
      return report;
    }
    FactLines.News news = lines.next(report.get());
    List<StreamReader> to = new ArrayList<>();
    if (news != FactLines.News.NONE) {
      to.addAll(readers.keySet());
    } else if (onTick) {
      readers.forEach(
          (reader, turn) -> {
            if (ticks - turn.firstTick() <= FIRST_FAST_TICKS
                || (ticks + turn.number()) % reader.place.ticks() == 0) {
              to.add(reader);
            }
          });
    }
    if (!to.isEmpty()) {
      // A fast heartbeat marks a balancer that serves many clients.
      to.sort(Comparator.comparingInt(reader -> reader.place.ticks()));
      send(FactLines.line(news, report.get(), millis(now)), to);
    }
    return report;
  }

  private void send(String text, List<StreamReader> to) {
    byte[] bytes = text.getBytes(UTF_8);
    ByteBuf line = buffers.directBuffer(bytes.length).writeBytes(bytes);
    to.forEach(reader -> reader.send(line));
    line.release();
  }

  private static long millis(long nanos) {
    return Duration.ofNanos(nanos).toMillis();
  }
}

package dev.joingate.cli;

import dev.joingate.config.Addresses;
import dev.joingate.config.ServerEntry;
import dev.joingate.discovery.Server;
import dev.joingate.doctor.Sightings;
import dev.joingate.probes.Failure;
import dev.joingate.probes.PortFact;
import dev.joingate.probes.Target;
import dev.joingate.probes.credentials.Authority;
import dev.joingate.probes.credentials.Identity;
import dev.joingate.probes.net.PortReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Doctor's looks at names and ports. Each runs on a thread of its own and ends by a deadline. */
final class Lookouts implements AutoCloseable {
  private static final Duration DNS = Duration.ofSeconds(2);
  private static final Duration SAMPLING = Duration.ofSeconds(2);
  private static final int MOST_ADDRESSES = 8;
  // Several at once, so that a balancer that picks the emptiest server has to spread them.
  private static final int LANES = 4;
  private static final int SAMPLES_PER_LANE = 4;

  private final ExecutorService threads = Threads.pool();
  private final @Nullable Authority authority;
  private final Duration patience;

  Lookouts(@Nullable Authority authority, Duration patience) {
    this.patience = patience;
    this.authority = authority;
  }

  /** Empty if the name does not resolve in time. */
  CompletableFuture<List<InetAddress>> resolve(String host) {
    return run(() -> {
          try {
            return Arrays.stream(InetAddress.getAllByName(host)).limit(MOST_ADDRESSES).toList();
          } catch (UnknownHostException e) {
            return List.<InetAddress>of();
          }
        })
        .completeOnTimeout(List.of(), DNS.toMillis(), TimeUnit.MILLISECONDS);
  }

  CompletableFuture<PortFact> read(InetSocketAddress address, @Nullable String path) {
    return run(() -> PortReader.read(new Target(address, List.of(), patience), authority, path));
  }

  CompletableFuture<PortFact> readEtcd(Server server, Identity identity) {
    Target target = new Target(server.endpoint(ServerEntry.ETCD_PORT), server.aliases(), patience);
    return run(() -> PortReader.readAs(target, identity));
  }

  /** The certificate of a machine that may be no server yet. */
  CompletableFuture<PortFact> read(String host, int port) {
    return at(host, port, target -> PortReader.read(target, authority, null));
  }

  CompletableFuture<PortFact> knock(InetSocketAddress unresolved) {
    return at(unresolved.getHostString(), unresolved.getPort(), PortReader::knock);
  }

  /** Connects many times, to each of the host's addresses, to see where a balancer leads. */
  CompletableFuture<Sightings.Samples> sample(String host, int port) {
    String label = Addresses.text(InetSocketAddress.createUnresolved(host, port));
    return resolve(host)
        .thenApplyAsync(
            found -> {
              List<CompletableFuture<List<PortFact>>> lanes = new ArrayList<>();
              for (int lane = 0; !found.isEmpty() && lane < Math.max(LANES, found.size()); lane++) {
                InetSocketAddress to = new InetSocketAddress(found.get(lane % found.size()), port);
                lanes.add(run(() -> lane(new Target(to, List.of(), patience))));
              }
              return new Sightings.Samples(
                  label,
                  found.isEmpty()
                      ? List.of(unresolved(host))
                      : lanes.stream().flatMap(lane -> lane.join().stream()).toList());
            },
            threads);
  }

  <T> CompletableFuture<T> run(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, threads);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private List<PortFact> lane(Target target) {
    long end = System.nanoTime() + SAMPLING.toNanos();
    List<PortFact> facts = new ArrayList<>();
    do {
      facts.add(PortReader.read(target, authority, null));
    } while (facts.size() < SAMPLES_PER_LANE && System.nanoTime() - end < 0);
    return facts;
  }

  private CompletableFuture<PortFact> at(String host, int port, Function<Target, PortFact> look) {
    return resolve(host)
        .thenApplyAsync(
            found ->
                found.isEmpty()
                    ? unresolved(host)
                    : look.apply(
                        new Target(new InetSocketAddress(found.get(0), port), List.of(), patience)),
            threads);
  }

  private static PortFact unresolved(String host) {
    return PortFact.failed(new Failure(Failure.Kind.SILENT, host + " does not resolve"));
  }
}

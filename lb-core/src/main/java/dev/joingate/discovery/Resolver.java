package dev.joingate.discovery;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.config.Addresses;
import dev.joingate.config.Machine;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apiguardian.api.API;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks up names and this machine's addresses. Every look-up has a thread of its own, so a name
 * that hangs delays nothing else. Safe for any thread.
 */
public final class Resolver {
  private static final Logger LOG = LoggerFactory.getLogger(Resolver.class);
  private static final int MOST_ADDRESSES = 32;

  private final Lookup lookup;
  private final Executor threads;
  private final boolean hasBalancer;
  private final int mostAddresses;
  private final Map<String, List<InetAddress>> records = new ConcurrentHashMap<>();
  private final Map<String, CompletableFuture<Void>> running = new ConcurrentHashMap<>();
  private final Set<String> failing = ConcurrentHashMap.newKeySet();
  private volatile Set<InetAddress> localAddresses = Set.of();

  /** The system's resolver, or a test's. */
  public interface Lookup {
    InetAddress[] all(String name) throws UnknownHostException;
  }

  public Resolver(Lookup lookup, Executor threads) {
    this(lookup, threads, true);
  }

  /**
   * @param hasBalancer as in {@link Surroundings}
   */
  public Resolver(Lookup lookup, Executor threads, boolean hasBalancer) {
    this(lookup, threads, hasBalancer, MOST_ADDRESSES);
  }

  /** With the most addresses that are kept of one name. */
  @API(status = INTERNAL)
  public Resolver(Lookup lookup, Executor threads, boolean hasBalancer, int mostAddresses) {
    this.mostAddresses = mostAddresses;
    this.hasBalancer = hasBalancer;
    this.lookup = lookup;
    this.threads = threads;
    readInterfaces();
  }

  public Surroundings surroundings() {
    return new Surroundings(records, localAddresses, hasBalancer);
  }

  /** Looks up these names again and forgets all others. Each result ends when its look-up does. */
  public List<CompletableFuture<Void>> refresh(Set<String> names) {
    records.keySet().retainAll(names);
    running.keySet().retainAll(names);
    failing.retainAll(names);
    List<CompletableFuture<Void>> lookups = new ArrayList<>();
    lookups.add(CompletableFuture.runAsync(this::readInterfaces, threads));
    for (String name : names) {
      CompletableFuture<Void> last = running.get(name);
      if (last == null || last.isDone()) {
        CompletableFuture<Void> next = CompletableFuture.runAsync(() -> resolve(name), threads);
        running.put(name, next);
        lookups.add(next);
      }
    }
    return lookups;
  }

  private void resolve(String name) {
    try {
      // IPv4 first, and in a fixed order, so that a rotating answer is not a change.
      records.put(
          name,
          Arrays.stream(lookup.all(name))
              .map(found -> Addresses.literal(Addresses.text(found)).orElse(found))
              .distinct()
              .sorted(
                  Comparator.comparing((InetAddress found) -> found instanceof Inet6Address)
                      .thenComparing(InetAddress::getAddress, Arrays::compareUnsigned))
              .limit(mostAddresses)
              .toList());
      failing.remove(name);
    } catch (UnknownHostException e) {
      List<InetAddress> kept = records.putIfAbsent(name, List.of());
      if (failing.add(name) && kept != null && !kept.isEmpty()) {
        LOG.warn("{} no longer resolves; its last addresses stay in use", name);
      }
    }
  }

  private void readInterfaces() {
    Set<InetAddress> found = Machine.addresses();
    if (!found.isEmpty()) {
      localAddresses = found;
    }
  }
}

package dev.joingate.pools;

import dev.joingate.config.TcpPool;
import dev.joingate.probes.Failure;
import dev.joingate.probes.Target;
import dev.joingate.probes.net.Network;
import dev.joingate.probes.net.PlainCheck;
import dev.joingate.proxy.SentHeader;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Checks real servers, on a thread that the control plane's probes do not share. */
final class NetworkCheck implements Checker.Check, AutoCloseable {
  private final Network network = new Network();

  /** A health port that answers says nothing of the clients' port, so both must. */
  @Override
  public CompletableFuture<Optional<String>> of(TcpPool pool, InetSocketAddress server) {
    Integer port = pool.check().port();
    String path = pool.check().path();
    if (port == null || port == server.getPort()) {
      return run(pool, server, path, pool.sendProxy());
    }
    InetSocketAddress health = new InetSocketAddress(server.getAddress(), port);
    return run(pool, server, null, pool.sendProxy())
        .thenCombine(
            run(pool, health, path, TcpPool.SendProxy.NONE), (own, other) -> own.or(() -> other));
  }

  @Override
  public void close() {
    network.close();
  }

  private CompletableFuture<Optional<String>> run(
      TcpPool pool, InetSocketAddress address, @Nullable String path, TcpPool.SendProxy header) {
    Target target = new Target(address, List.of(), pool.check().timeout());
    return PlainCheck.run(network, target, path, (from, to) -> SentHeader.of(header, from, to))
        .thenApply(fact -> Optional.ofNullable(fact.failure()).map(Failure::detail));
  }
}

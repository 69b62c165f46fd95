package dev.joingate.pools;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.config.Addresses;
import dev.joingate.config.TcpPool;
import dev.joingate.discovery.Surroundings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * One server of a pool.
 *
 * @param id its address, with its port where that is not the pool's; the name while unresolved
 * @param host as it is written in the configuration
 * @param target null if it can get nothing, for the reason {@code obstacle}
 */
@API(status = INTERNAL)
public record PoolServer(
    String id, String host, @Nullable InetSocketAddress target, @Nullable PoolReason obstacle) {

  /** The pool's servers, as its names resolve now. {@code own} are all the pools' binds. */
  static List<PoolServer> of(TcpPool pool, Surroundings around, List<InetSocketAddress> own) {
    Map<String, PoolServer> byId = new LinkedHashMap<>();
    for (TcpPool.Member member : pool.servers()) {
      String host = member.host();
      List<InetAddress> addresses = around.addressesOf(host);
      if (addresses.isEmpty()) {
        PoolReason why =
            around.records().containsKey(host) ? PoolReason.UNRESOLVED : PoolReason.PROBING;
        byId.putIfAbsent(host, new PoolServer(host, host, null, why));
      }
      for (InetAddress address : addresses) {
        InetSocketAddress target = new InetSocketAddress(address, member.port());
        String id =
            member.port() == pool.serverPort() ? Addresses.text(address) : Addresses.text(target);
        byId.putIfAbsent(
            id,
            own.stream().anyMatch(bind -> around.reaches(target, bind))
                ? new PoolServer(id, host, null, PoolReason.THIS_BALANCER)
                : new PoolServer(id, host, target, null));
      }
    }
    return List.copyOf(byId.values());
  }

  /** Whether an operator can mean it by this word: its id, its name or its address. */
  boolean isCalled(String word) {
    String normal = Addresses.normalHost(word);
    return id.equalsIgnoreCase(word.strip())
        || host.equals(normal)
        || (target != null
            && (Addresses.text(target.getAddress()).equals(normal)
                || Addresses.text(target).equalsIgnoreCase(word.strip())));
  }
}

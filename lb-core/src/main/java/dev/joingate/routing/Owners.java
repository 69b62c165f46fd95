package dev.joingate.routing;

import dev.joingate.discovery.Server;
import dev.joingate.discovery.Surroundings;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which server a client's address belongs to, so that it is not sent to itself. */
public final class Owners {
  private final Map<InetAddress, String> byAddress = new HashMap<>();
  private final Surroundings surroundings;
  private final @Nullable String resident;

  public Owners(List<Server> servers, Surroundings surroundings) {
    this.surroundings = surroundings;
    Set<InetAddress> shared = new HashSet<>();
    List<String> local = new ArrayList<>();
    for (Server server : servers) {
      if (server.source() == Server.Source.LEAVING) {
        continue;
      }
      for (InetAddress source : server.sources()) {
        if (byAddress.put(source, server.id()) != null) {
          shared.add(source);
        }
      }
      if (surroundings.hosts(server)) {
        local.add(server.id());
      }
    }
    byAddress.keySet().removeAll(shared);
    resident = local.size() == 1 ? local.get(0) : null;
  }

  public boolean isLocal(InetAddress address) {
    return surroundings.isLocal(address);
  }

  /** The id of the one server that this address is, if there is one. */
  public @Nullable String of(InetAddress client) {
    String owner = byAddress.get(client);
    return owner == null && resident != null && surroundings.isLocal(client) ? resident : owner;
  }
}

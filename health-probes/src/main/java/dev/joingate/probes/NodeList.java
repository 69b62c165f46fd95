package dev.joingate.probes;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's Nodes in bounded space: the servers' own, and tallies of the rest.
 *
 * @param cloudController whether a cloud controller's Lease exists; null if that is not known
 */
public record NodeList(
    int total,
    List<ServerNode> servers,
    Sample uninitialized,
    Sample withoutProviderId,
    @Nullable Boolean cloudController) {
  public NodeList {
    servers = List.copyOf(servers);
  }

  /** How many Nodes there are of one sort, and the names of the first few. */
  public record Sample(int count, List<String> names) {
    public static final Sample NONE = new Sample(0, List.of());
    private static final int MOST_NAMES = 5;

    public Sample {
      names = List.copyOf(names);
    }

    public Sample with(String name) {
      return new Sample(
          count + 1,
          names.size() < MOST_NAMES
              ? Stream.concat(names.stream(), Stream.of(name)).toList()
              : names);
    }
  }

  /**
   * A Node with a control-plane or etcd label.
   *
   * @param member the etcd member that RKE2 or K3s noted on it, or empty
   */
  public record ServerNode(
      String name, List<String> addresses, boolean controlPlane, boolean etcd, String member) {
    public ServerNode {
      addresses = List.copyOf(addresses);
    }
  }
}

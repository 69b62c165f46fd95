package dev.joingate.probes;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/**
 * Where a probe goes.
 *
 * @param address a resolved address: probes never look up names
 * @param names the server's other names and addresses, any of which its certificate may carry
 * @param deadline how long one question may take
 */
public record Target(InetSocketAddress address, List<String> names, Duration deadline) {
  public Target {
    names = List.copyOf(names);
  }
}

package dev.joingate.simulation;

import dev.joingate.config.Addresses;
import dev.joingate.discovery.Resolver;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A name server whose records a test sets. */
public final class FakeDns implements Resolver.Lookup {
  public boolean down;
  private final Map<String, List<String>> records = new HashMap<>();

  public void set(String name, String... addresses) {
    records.put(name, List.of(addresses));
  }

  @Override
  public InetAddress[] all(String name) throws UnknownHostException {
    if (down || !records.containsKey(name)) {
      throw new UnknownHostException(name);
    }
    return records.get(name).stream().map(FakeDns::address).toArray(InetAddress[]::new);
  }

  public static InetAddress address(String literal) {
    return Addresses.literal(literal).orElseThrow();
  }
}

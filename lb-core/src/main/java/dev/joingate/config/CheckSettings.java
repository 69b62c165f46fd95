package dev.joingate.config;

import dev.joingate.probes.credentials.CredentialFiles;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the {@code checks} block. */
final class CheckSettings {
  private CheckSettings() {}

  /**
   * @param setting a node by its path, with any option or sidecar default laid over it
   */
  static Settings.Checking read(
      Node block,
      Function<String, Node> setting,
      ListenerSettings sockets,
      List<Listener> listeners,
      Map<String, Origin> origins) {
    block.checked();
    Function<String, @Nullable InetSocketAddress> bind =
        key -> {
          Node node = setting.apply("checks." + key);
          return node.isGiven() ? sockets.claim(node) : null;
        };
    InetSocketAddress http = bind.apply("bind");
    Node cert = block.get("cert");
    Node key = block.get("key");
    if (cert.isGiven() != key.isGiven()) {
      throw (cert.isGiven() ? cert : key)
          .problem(
              "is set without " + (cert.isGiven() ? key : cert).path(), "Give both, or neither.");
    }
    if (cert.isGiven() && http == null) {
      throw cert.problem("is set without checks.bind", "Set checks.bind, or remove it.");
    }
    origins.put("checks.cert", cert.origin());
    Node only = block.get("tcp-listener");
    return new Settings.Checking(
        http,
        bind.apply("agent-bind"),
        bind.apply("tcp-bind"),
        only.isGiven()
            ? Values.choice(only, listeners.stream().map(Listener::name).toArray(String[]::new))
            : null,
        cert.isGiven()
            ? new CredentialFiles.Pem(Values.path(cert), Values.path(cert), Values.path(key))
            : null);
  }
}

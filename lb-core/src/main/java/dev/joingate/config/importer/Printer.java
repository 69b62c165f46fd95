package dev.joingate.config.importer;

import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigUtil;
import dev.joingate.config.Addresses;
import dev.joingate.config.Distribution;
import dev.joingate.config.LastResortText;
import dev.joingate.config.Role;
import dev.joingate.config.TcpPool;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the configuration. Values are quoted, and comments hold no word from the file. */
final class Printer {
  private final StringBuilder text = new StringBuilder();

  Printer(String product) {
    line(
        "# Written by `joingate import` from an "
            + product
            + " file. Line numbers refer to that file.");
  }

  void distribution(Distribution distribution, String why) {
    line("\n# " + why);
    line("distribution = " + distribution.id());
  }

  void evidence(Choices choices) {
    Path dir = choices.credentialsDir();
    if (dir == null) {
      line("\n# Run `joingate sidecar` on every server, and let this host reach its port 9351.");
      line("# This host then holds no secret.");
      line("evidence = sidecar");
    } else {
      line("\n# Fill this folder with `joingate credentials --out DIR`, run on a server.");
      line("credentials.dir = " + ConfigUtil.quoteString(dir.toAbsolutePath().toString()));
    }
    if (choices.externalDatastore()) {
      line("\n# The servers run no etcd members, so none is checked.");
      line("datastore = external");
    }
  }

  void servers(List<Servers.Entry> servers, List<Listeners.Entry> listeners) {
    line("\n# A server gets traffic only while it is a ready member of the cluster.");
    line("servers = [");
    for (Servers.Entry server : servers) {
      List<String> fields = new ArrayList<>();
      fields.add("address = " + ConfigUtil.quoteString(server.host()));
      if (!server.name().isEmpty()) {
        fields.add("name = " + ConfigUtil.quoteString(server.name()));
      }
      Role role = server.role();
      if (role != null) {
        fields.add("roles = [" + role.id() + "]");
      }
      String other = server.otherHost();
      if (other != null) {
        fields.add("other-addresses = [" + ConfigUtil.quoteString(other) + "]");
      }
      List<String> ports = new ArrayList<>();
      for (Listeners.Entry listener : listeners) {
        int port = listener.registers() ? server.registrationPort() : server.apiPort();
        if (port != Endpoint.NO_PORT && port != listener.serverPort()) {
          ports.add(listener.name() + " = " + port);
        }
      }
      if (!ports.isEmpty()) {
        fields.add("ports { " + String.join(", ", ports) + " }");
      }
      line("  { " + String.join(", ", fields) + " }" + origin(server.line()));
    }
    line("]");
  }

  void lastResort(Distribution distribution) {
    line("\n" + LastResortText.of(distribution));
  }

  void listeners(List<Listeners.Entry> listeners) {
    line("\n# 0.0.0.0 and [::] each take both IPv4 and IPv6.");
    line("listeners {");
    for (Listeners.Entry listener : listeners) {
      line(
          "  "
              + listener.name()
              + " { bind = "
              + ConfigUtil.quoteString(Addresses.text(listener.bind()))
              + ", server-port = "
              + listener.serverPort()
              + " }"
              + origin(listener.line()));
    }
    line("}");
  }

  void pools(List<PlainPools.Entry> pools) {
    if (!pools.isEmpty()) {
      line("\n# Plain TCP to servers of their own, whatever the control plane's health.");
    }
    pools.forEach(this::pool);
  }

  private void pool(PlainPools.Entry pool) {
    PoolDraft settings = pool.settings();
    line("pools." + pool.name() + " {" + origin(pool.line()));
    setting("bind", Addresses.text(pool.bind()), ConfigUtil::quoteString);
    setting("server-port", pool.serverPort(), Object::toString);
    line(
        pool.servers().stream()
            .map(server -> ConfigUtil.quoteString(address(server, pool.serverPort())))
            .collect(joining(", ", "  servers = [", "]")));
    setting("check.port", settings.checkPort, Object::toString);
    setting("check.path", settings.checkPath, ConfigUtil::quoteString);
    setting("check.interval", settings.checkInterval, Spans::text);
    setting("check.timeout", settings.checkTimeout, Spans::text);
    if (settings.sendProxy != TcpPool.SendProxy.NONE) {
      line("  send-proxy = " + settings.sendProxy.id());
    }
    line("  balance = " + settings.balance.id());
    setting("idle-timeout", settings.idleTimeout, Spans::text);
    setting("limits.connections", settings.connections, Object::toString);
    setting("limits.per-source", settings.perSource, Object::toString);
    line("}");
  }

  private <T> void setting(String key, @Nullable T value, Function<T, String> spelling) {
    if (value != null) {
      line("  " + key + " = " + spelling.apply(value));
    }
  }

  private static String address(PlainPools.Server server, int usualPort) {
    String host = server.host();
    if (server.port() == usualPort) {
      return host;
    }
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + server.port();
  }

  /** What follows from all of the binds together. */
  void host(List<Listeners.Entry> listeners, List<PlainPools.Entry> pools) {
    List<InetSocketAddress> binds =
        Stream.concat(
                listeners.stream().map(Listeners.Entry::bind),
                pools.stream().map(PlainPools.Entry::bind))
            .toList();
    if (binds.stream()
        .map(InetSocketAddress::getAddress)
        .anyMatch(address -> !address.isAnyLocalAddress() && !address.isLoopbackAddress())) {
      line("\n# Start even while another host holds a bind's address, as a pair's standby must.");
      line("free-bind = true");
    }
    Set<Integer> taken = new HashSet<>();
    binds.forEach(bind -> taken.add(bind.getPort()));
    if (taken.contains(9350)) {
      int port = 9360;
      while (taken.contains(port)) {
        port++;
      }
      line("\n# A listener or a pool has the usual port.");
      line("admin.bind = \"127.0.0.1:" + port + "\"");
    }
  }

  String text() {
    return text.toString();
  }

  private static String origin(int line) {
    return line == 0 ? "  # assumed" : "  # line " + line;
  }

  private void line(String line) {
    text.append(line).append('\n');
  }
}

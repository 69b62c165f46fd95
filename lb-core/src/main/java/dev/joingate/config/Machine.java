package dev.joingate.config;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the settings take from the machine.
 *
 * @param root where the default file and the distributions' files are looked for
 */
public record Machine(Path root, Map<String, String> environment, String hostName) {
  public Machine {
    environment = Map.copyOf(environment);
  }

  public static Machine local() {
    return new Machine(Path.of("/"), System.getenv(), localHostName());
  }

  /** The addresses of this machine's interfaces; none if they cannot be listed. */
  public static Set<InetAddress> addresses() {
    try {
      return NetworkInterface.networkInterfaces()
          .flatMap(NetworkInterface::inetAddresses)
          .collect(Collectors.toUnmodifiableSet());
    } catch (SocketException e) {
      return Set.of();
    }
  }

  /** The user's own state folder, if the user has a home. */
  Optional<Path> userStateDir() {
    return absolute(environment.get("XDG_STATE_HOME"))
        .or(() -> absolute(environment.get("HOME")).map(home -> home.resolve(".local/state")))
        .or(
            () ->
                absolute(System.getProperty("user.home")).map(home -> home.resolve(".local/state")))
        .map(folder -> folder.resolve("joingate"));
  }

  private static Optional<Path> absolute(@Nullable String path) {
    try {
      return Optional.ofNullable(path).map(Path::of).filter(Path::isAbsolute);
    } catch (java.nio.file.InvalidPathException e) {
      return Optional.empty();
    }
  }

  // InetAddress.getLocalHost() would ask DNS.
  private static String localHostName() {
    try (BufferedReader name = Files.newBufferedReader(Path.of("/proc/sys/kernel/hostname"))) {
      return Objects.requireNonNullElse(name.readLine(), "localhost").strip();
    } catch (IOException e) {
      return "localhost";
    }
  }
}

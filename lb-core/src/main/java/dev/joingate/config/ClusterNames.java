package dev.joingate.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The names by which {@code --cluster} and {@code joingate@NAME} tell a host's balancers apart. */
final class ClusterNames {
  static final Origin OPTION = new Origin("--cluster");

  private ClusterNames() {}

  /** Its configuration, which must exist. */
  static Path fileOf(String name, Machine machine) {
    Path folder = machine.root().resolve("etc/joingate");
    if (!name.matches("[A-Za-z0-9][A-Za-z0-9_.-]{0,39}") || name.endsWith(".conf")) {
      throw new BadConfiguration(
          OPTION,
          Words.quoted(name) + " is not a cluster's name",
          "Give the NAME of /etc/joingate/NAME.conf: letters, digits and hyphens. For a file"
              + " elsewhere, use --config.");
    }
    if (name.equals("joingate") || name.equals("sidecar")) {
      throw new BadConfiguration(
          OPTION,
          name
              + ".conf is the file of "
              + (name.equals("sidecar") ? "the sidecar" : "joingate.service"),
          "Give the cluster another name, or leave out --cluster.");
    }
    Path file = folder.resolve(name + ".conf");
    if (Files.notExists(file)) {
      List<String> known = in(folder);
      throw new BadConfiguration(
          OPTION,
          file + " does not exist",
          known.isEmpty()
              ? "Create it."
              : "Create it, or name one of: " + String.join(", ", known) + ".");
    }
    return file;
  }

  private static List<String> in(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(file -> file.matches("(?!joingate\\.|sidecar\\.).+\\.conf"))
          .map(file -> file.substring(0, file.length() - ".conf".length()))
          .sorted()
          .toList();
    } catch (IOException unreadable) {
      return List.of();
    }
  }
}

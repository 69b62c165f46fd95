package dev.joingate.packaging;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/** Puts a maintainer script together from the shared functions and its own few lines. */
final class Hooks {
  private Hooks() {}

  static String script(Build build, String name) throws IOException {
    // A socket that outlived its service for a moment could start it again.
    List<String> units =
        Trees.units(build).stream()
            .map(unit -> unit.getFileName().toString())
            .sorted(Comparator.comparing(unit -> unit.endsWith(".service")))
            .toList();
    Path sources = build.module().resolve("packaging/hooks");
    return Files.readString(sources.resolve("hooks.sh")).replace("@UNITS@", String.join(" ", units))
        + Files.readString(sources.resolve(name));
  }
}

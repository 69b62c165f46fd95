package dev.joingate.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where a value was written. Relative paths start at {@code file}, or else the working folder. */
record Place(Origin origin, @Nullable Path file) {
  static final Place DEFAULTS = new Place(Origin.DEFAULT, null);

  Path resolve(Path path) {
    return (file == null ? path : file.resolveSibling(path)).toAbsolutePath().normalize();
  }
}

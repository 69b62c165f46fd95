package dev.joingate.config;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Marks a configuration as a sidecar's, and carries that command's options.
 *
 * @param overrides by the path of the setting that each replaces
 */
public record SidecarOptions(@Nullable Path dataDir, Map<String, Flag> overrides) {
  public SidecarOptions {
    overrides = Map.copyOf(overrides);
  }

  /** An option's name and value. */
  public record Flag(String option, String value) {}
}

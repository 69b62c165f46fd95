package dev.joingate.config;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the settings come from. Options override the file.
 *
 * @param file {@code --config}; without it the default file is read, unless a distribution or
 *     servers stand in for it
 * @param cluster {@code --cluster}, which names the file and the default state folder
 */
public record ConfigSource(
    @Nullable Path file,
    @Nullable String distribution,
    List<String> servers,
    @Nullable Path credentialsDir,
    @Nullable SidecarOptions sidecar,
    @Nullable String cluster) {
  public ConfigSource {
    servers = List.copyOf(servers);
  }

  public ConfigSource(
      @Nullable Path file,
      @Nullable String distribution,
      List<String> servers,
      @Nullable Path credentialsDir,
      @Nullable SidecarOptions sidecar) {
    this(file, distribution, servers, credentialsDir, sidecar, null);
  }

  /** A balancer's. */
  public ConfigSource(
      @Nullable Path file,
      @Nullable String distribution,
      List<String> servers,
      @Nullable Path credentialsDir) {
    this(file, distribution, servers, credentialsDir, null);
  }

  /** A file with no options; null for the default file. */
  public static ConfigSource of(@Nullable Path file) {
    return new ConfigSource(file, null, List.of(), null);
  }
}

package dev.joingate.config.importer;

import dev.joingate.config.Distribution;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What the operator settles that the file cannot. Null leaves it to the importer.
 *
 * @param pools whether to convert the pools that are not the control plane's
 */
public record Choices(
    @Nullable Distribution distribution,
    @Nullable String apiPool,
    @Nullable String registrationPool,
    @Nullable Path credentialsDir,
    boolean externalDatastore,
    boolean pools) {
  /** For the control plane alone. */
  public Choices(
      @Nullable Distribution distribution,
      @Nullable String apiPool,
      @Nullable String registrationPool,
      @Nullable Path credentialsDir,
      boolean externalDatastore) {
    this(distribution, apiPool, registrationPool, credentialsDir, externalDatastore, false);
  }
}

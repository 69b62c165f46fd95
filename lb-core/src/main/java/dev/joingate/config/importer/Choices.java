package dev.joingate.config.importer;

import dev.joingate.config.Distribution;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What the operator settles that the file cannot. Null leaves it to the importer. */
public record Choices(
    @Nullable Distribution distribution,
    @Nullable String apiPool,
    @Nullable String registrationPool,
    @Nullable Path credentialsDir,
    boolean externalDatastore) {}

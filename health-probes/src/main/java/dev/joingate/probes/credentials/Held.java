package dev.joingate.probes.credentials;

import org.jspecify.annotations.Nullable;

/**
 * One credential at one moment. A changed credential is a new object.
 *
 * @param value what is in use, or null if nothing has loaded yet
 * @param problem why there is no value, or why it is an old one; otherwise empty
 */
public record Held<T>(@Nullable T value, String problem) {}

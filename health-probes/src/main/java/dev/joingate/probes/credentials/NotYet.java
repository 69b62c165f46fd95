package dev.joingate.probes.credentials;

/** Credential files that are absent or empty, and so are waited for. */
final class NotYet extends RuntimeException {
  NotYet(String message) {
    super(message, null, false, false);
  }
}

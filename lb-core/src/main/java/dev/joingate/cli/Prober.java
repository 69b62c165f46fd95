package dev.joingate.cli;

import static java.util.Objects.requireNonNull;

import dev.joingate.config.Settings;
import dev.joingate.control.Control;
import dev.joingate.probes.NetworkProbes;
import dev.joingate.probes.credentials.CredentialFiles;
import dev.joingate.probes.credentials.CredentialState;
import dev.joingate.probes.credentials.CredentialStore;

/** The credentials and the probes that use them. A reload that names other files replaces both. */
final class Prober implements AutoCloseable {
  private final CredentialFiles files;
  private final CredentialStore store;
  private final NetworkProbes probes;

  Prober(Settings settings) {
    files = requireNonNull(settings.credentials());
    store = Preflight.credentials(settings);
    probes = new NetworkProbes(store);
  }

  boolean suits(Settings settings) {
    return files.equals(settings.credentials());
  }

  Control.Sources sources(Settings settings) {
    return new Control.Sources(settings, probes, () -> store.state().authorities());
  }

  CredentialState credentials() {
    return store.state();
  }

  void refresh() {
    store.refresh();
  }

  @Override
  public void close() {
    probes.close();
  }
}

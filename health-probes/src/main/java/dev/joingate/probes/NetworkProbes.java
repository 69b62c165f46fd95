package dev.joingate.probes;

import dev.joingate.probes.credentials.CredentialStore;
import dev.joingate.probes.etcd.EtcdProbe;
import dev.joingate.probes.http.ApiserverProbe;
import dev.joingate.probes.http.SupervisorProbe;
import dev.joingate.probes.net.Network;
import java.util.function.BooleanSupplier;

/**
 * The real probes. Their futures complete, and their callbacks run, on the one thread that serves
 * them all, so neither may block.
 */
public final class NetworkProbes implements Probes, AutoCloseable {
  private final CredentialStore store;
  private final Network network = new Network();

  public NetworkProbes(CredentialStore store) {
    this.store = store;
  }

  @Override
  public Probe<ApiserverFact> apiserver(Target target, Runnable onLost) {
    return new ApiserverProbe(network, store, target, onLost);
  }

  @Override
  public Probe<EtcdFact> etcd(Target target, Runnable onLost) {
    return new EtcdProbe(network, store, target, onLost);
  }

  @Override
  public Probe<SupervisorFact> supervisorPing(Target target, Runnable onLost) {
    return new SupervisorProbe(network, store, target, null, () -> false, onLost);
  }

  @Override
  public Probe<SupervisorFact> supervisor(
      Target target, String product, BooleanSupplier worthAsking, Runnable onLost) {
    return new SupervisorProbe(network, store, target, product, worthAsking, onLost);
  }

  /** Closes every probe. Questions in flight end with a failure. */
  @Override
  public void close() {
    network.close();
  }
}

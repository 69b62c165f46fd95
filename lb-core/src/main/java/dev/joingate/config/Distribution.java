package dev.joingate.config;

import java.util.Locale;
import java.util.Optional;

/** The Kubernetes distributions that joingate knows. */
public enum Distribution {
  RKE2,
  K3S,
  KUBEADM,
  KUBESPRAY;

  /** The name in a configuration file. */
  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The listener that leads to the supervisor, if the distribution has one. */
  public Optional<String> supervisorListener() {
    return switch (this) {
      case RKE2 -> Optional.of(Listener.REGISTRATION);
      case K3S -> Optional.of(Listener.API);
      case KUBEADM, KUBESPRAY -> Optional.empty();
    };
  }
}

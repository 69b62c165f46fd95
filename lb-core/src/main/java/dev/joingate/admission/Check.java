package dev.joingate.admission;

import java.util.Locale;

/** The questions that a server must pass. */
public enum Check {
  APISERVER,
  ETCD,
  CLUSTER,
  SUPERVISOR;

  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }
}

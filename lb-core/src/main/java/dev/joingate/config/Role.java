package dev.joingate.config;

import java.util.Locale;

/** What a server runs, and so what it is checked for. */
public enum Role {
  ETCD,
  CONTROL_PLANE;

  /** The name in a configuration file. */
  public String id() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

package dev.joingate.simulation;

/** A process on a simulated server. */
public enum Part {
  APISERVER,
  ETCD,
  SUPERVISOR
}

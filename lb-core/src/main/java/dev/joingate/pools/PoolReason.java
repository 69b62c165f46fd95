package dev.joingate.pools;

import static org.apiguardian.api.API.Status.INTERNAL;

import java.util.Locale;
import org.apiguardian.api.API;

/** Why a pool's server is in its state. */
@API(status = INTERNAL)
public enum PoolReason {
  READY,
  PROBING,
  CHECK_FAILED,
  UNRESOLVED,
  THIS_BALANCER,
  DRAINED,
  REMOVED;

  public String id() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

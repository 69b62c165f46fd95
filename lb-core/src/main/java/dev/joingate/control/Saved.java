package dev.joingate.control;

import dev.joingate.admission.History;
import dev.joingate.admission.Home;
import dev.joingate.admission.OnceAdmitted;
import dev.joingate.probes.SidecarReport;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What outlives a restart. Verdicts do not: every server is probed afresh.
 *
 * @param drained the servers that were drained on this daemon alone
 * @param serverDrains by server id, the drains that were ordered on the servers
 * @param adoptionsHeard the ids of the latest adoptions from sidecars that have been dealt with
 * @param poolDrains by pool, the servers that are drained in it
 */
public record Saved(
    History history,
    Set<String> drained,
    OnceAdmitted onceAdmitted,
    Map<String, SidecarReport.Drain> serverDrains,
    List<String> adoptionsHeard,
    Map<String, Set<String>> poolDrains) {
  public static final Saved NONE = new Saved(History.NONE, Set.of());

  public Saved {
    drained = Set.copyOf(drained);
    serverDrains = Map.copyOf(serverDrains);
    adoptionsHeard = List.copyOf(adoptionsHeard);
    poolDrains = Map.copyOf(poolDrains);
  }

  public Saved(History history, Set<String> drained, OnceAdmitted onceAdmitted) {
    this(history, drained, onceAdmitted, Map.of(), List.of(), Map.of());
  }

  public Saved(History history, Set<String> drained) {
    this(history, drained, OnceAdmitted.NONE);
  }

  /** Without the revision, which moves all the time and need not be saved at once. */
  Saved withoutRevision() {
    Home home = history.home();
    Home still =
        home == null ? null : new Home(home.clusterId(), home.members(), 0, home.provisional());
    return new Saved(
        new History(still, history.strays(), history.authorities()),
        drained,
        onceAdmitted,
        serverDrains,
        adoptionsHeard,
        poolDrains);
  }
}

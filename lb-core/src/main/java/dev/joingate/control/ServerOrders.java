package dev.joingate.control;

import dev.joingate.admission.Admission;
import dev.joingate.admission.Evidence;
import dev.joingate.admission.ServerDrain;
import dev.joingate.config.Settings;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Loop;
import dev.joingate.monitor.Observations;
import dev.joingate.monitor.ServerPort;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Probes;
import dev.joingate.probes.SidecarReport;
import dev.joingate.routing.Owners;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Drains and adoptions, wherever they were ordered: on this daemon alone, on this sidecar for all
 * its readers, or on a sidecar that this daemon reads. The loop's thread owns it.
 */
final class ServerOrders {
  private final Loop loop;
  private final boolean follows;
  private final Drains local;
  private final OwnServerOrders own;
  private final HeardDrains heardDrains;
  private final HeardAdoptions heardAdoptions;
  private final PeerSidecars peers;

  /** The pools keep these themselves. They are here only to be saved. */
  private Map<String, Set<String>> poolDrains;

  /** Null except on a sidecar. */
  private @Nullable Server ownServer;

  /** A command that only looks has {@code follows} false, and takes no order from a sidecar. */
  ServerOrders(Loop loop, Saved saved, boolean follows, Runnable onNews) {
    this.loop = loop;
    this.follows = follows;
    local = new Drains(saved.drained(), loop.now());
    own = new OwnServerOrders(saved.serverDrains(), loop.now());
    heardDrains = new HeardDrains(saved.serverDrains(), loop.now());
    heardAdoptions = new HeardAdoptions(saved.adoptionsHeard(), loop.now());
    poolDrains = saved.poolDrains();
    peers = new PeerSidecars(loop, onNews);
  }

  /** Those that hold on this daemon alone. */
  Drains local() {
    return local;
  }

  /** Takes up the present servers, and what their sidecars say. */
  void update(List<Server> servers, Owners owners, Map<String, Observations> seen, Snapshot last) {
    Settings settings = last.settings();
    ownServer =
        settings.mode() == Settings.Mode.SIDECAR
            ? ThisMachine.among(servers, owners, settings.checks()).orElse(null)
            : null;
    if (follows) {
      heardDrains.update(servers, seen, last, loop.now());
    }
  }

  /** By server id. */
  Map<String, ServerDrain> serverDrains() {
    ServerDrain drain = own.drain();
    return ownServer != null && drain != null ? Map.of(ownServer.id(), drain) : heardDrains.all();
  }

  /** A shutdown cannot be refused, and needs no force: a balancer keeps its last server anyway. */
  void drain(Server server, Duration timeout, boolean force, boolean forShutdown, Snapshot last) {
    if (forShutdown && !isOwn(server)) {
      throw Declined.wrongCall("--for-shutdown is for a sidecar's own server; leave out the name");
    }
    if (!force && !forShutdown && !hasUnprobedPeers(server, last)) {
      Drains.refuseIfLast(server, last.table());
    }
    if (isOwn(server)) {
      own.beginDrain(timeout, force, forShutdown, loop.now());
    } else {
      local.begin(server, loop.now() + timeout.toNanos());
    }
  }

  void undrain(Server server, Snapshot last) {
    local.cancel(server);
    heardDrains.forgetIfSilent(server, last);
    if (isOwn(server)) {
      own.endDrain();
    }
  }

  /** An operator's {@code adopt} on this daemon. */
  Admission adopt(Server server, Admission before, Evidence evidence) {
    Admission adopted = Adoption.of(server, before, evidence);
    if (ownServer != null) {
      own.noteAdoption(ownServer, adopted, evidence);
    }
    return adopted;
  }

  /** What this sidecar's facts say of an adoption. */
  SidecarReport.@Nullable Adoption adoption(Evidence evidence) {
    return ownServer == null ? null : own.adoption(ownServer, evidence);
  }

  /** The admission after an {@code adopt} on another machine, if there is one to follow. */
  Optional<Admission> followAdoptions(Snapshot now, Probes probes) {
    if (!follows) {
      return Optional.empty();
    }
    List<HeardAdoptions.Heard> heard = new ArrayList<>();
    if (ownServer != null) {
      heard.addAll(peers.poll(ownServer, now, probes));
    }
    for (Server server : now.servers()) {
      SidecarReport report = now.observations(server).sidecarReport();
      if (report != null) {
        heard.add(new HeardAdoptions.Heard(report, server));
      }
    }
    return heardAdoptions.follow(heard, now.admission(), now.evidence());
  }

  boolean awaits(ServerPort port) {
    return heardAdoptions.awaits(port);
  }

  Saved saved(Admission admission, Settings settings) {
    Map<String, SidecarReport.Drain> drains = new HashMap<>();
    if (settings.mode() == Settings.Mode.SIDECAR) {
      drains.putAll(own.toSave());
    } else {
      heardDrains.all().forEach((server, drain) -> drains.put(server, drain.order()));
    }
    return new Saved(
        admission.history(),
        local.ends().keySet(),
        admission.onceAdmitted(),
        drains,
        heardAdoptions.toSave(),
        poolDrains);
  }

  void setPoolDrains(Map<String, Set<String>> drains) {
    poolDrains = drains;
  }

  LiveState.Orders live(Evidence evidence) {
    long now = evidence.now();
    Map<String, LiveState.Drain> heard = new HashMap<>();
    heardDrains.all().forEach((server, drain) -> heard.put(server, LiveState.Drain.of(drain, now)));
    ServerDrain drain = own.drain();
    return new LiveState.Orders(
        local.endsInMillis(now),
        heard,
        drain == null ? null : LiveState.Drain.of(drain, now),
        ownServer == null ? null : own.liveAdoption(ownServer, evidence));
  }

  void inherit(LiveState.Orders orders, Evidence evidence) {
    local.inherit(orders.drainsEndInMillis(), evidence.now());
    heardDrains.inherit(orders.heardDrains(), evidence.now());
    own.inherit(orders, ownServer, evidence);
  }

  private boolean isOwn(Server server) {
    return ownServer != null && ownServer.id().equals(server.id());
  }

  /** A sidecar that probes only its own server cannot tell whether that is the last. */
  private boolean hasUnprobedPeers(Server server, Snapshot last) {
    EtcdView view = last.observations(server).etcdView();
    return isOwn(server)
        && last.servers().size() == 1
        && (view == null || view.members().size() > 1);
  }
}

package dev.joingate.monitor;

import static java.util.Objects.requireNonNull;
import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.config.Settings;
import dev.joingate.discovery.Server;
import dev.joingate.probes.Following;
import dev.joingate.probes.Probes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Watches a changing list of servers. Every method runs on the loop's thread. */
public final class Monitor {
  private final Loop loop;
  private final Runnable onChange;
  private final @Nullable Function<String, Following> following;
  private Map<String, ServerWatch> watches = new HashMap<>();
  private @Nullable Probes inUse;
  private @Nullable PauseDetector pauses;

  /**
   * @param onChange told when an answer differs from the one before, or was asked for
   */
  public Monitor(Loop loop, Runnable onChange) {
    this(loop, onChange, null);
  }

  /**
   * @param following what to tell a server's sidecar, by server id; called on any thread. With
   *     null, sidecars are polled and told nothing
   */
  @API(status = INTERNAL)
  public Monitor(Loop loop, Runnable onChange, @Nullable Function<String, Following> following) {
    this.following = following;
    this.loop = loop;
    this.onChange = onChange;
  }

  /** Probes exactly these servers from now on. A new address or port starts from nothing. */
  public void watch(List<Server> servers, Settings settings, Probes probes) {
    if (pauses == null) {
      pauses =
          new PauseDetector(
              loop,
              () -> watches.values().stream().anyMatch(ServerWatch::isPending),
              task -> requireNonNull(inUse).afterQueuedWork(task));
    }
    Map<String, ServerWatch> next = new HashMap<>();
    for (Server server : servers) {
      if (server.reach() != Server.Reach.PROBED) {
        continue;
      }
      ServerWatch.Plan plan = ServerWatch.Plan.of(server, settings);
      ServerWatch old = watches.get(server.id());
      if (old != null && plan.connectsAs(old.plan()) && probes.equals(inUse)) {
        old.follow(plan);
        next.put(server.id(), watches.remove(server.id()));
      } else {
        boolean same = old != null && plan.asksTheSameAs(old.plan());
        Observations kept = old != null && same ? old.observations() : Observations.NONE;
        next.put(
            server.id(),
            new ServerWatch(plan, kept, probes, loop, pauses, onChange, followingOf(server)));
      }
    }
    watches.values().forEach(ServerWatch::close);
    watches = next;
    inUse = probes;
  }

  private @Nullable Supplier<Following> followingOf(Server server) {
    Function<String, Following> byId = following;
    return byId == null ? null : () -> byId.apply(server.id());
  }

  /** By server id. */
  public Map<String, Observations> observations() {
    Map<String, Observations> all = new HashMap<>();
    watches.forEach((id, watch) -> all.put(id, watch.observations()));
    return all;
  }

  /** Whether a probe's connection to the server, here or in its sidecar, has just been lost. */
  public boolean isInDoubt(String serverId) {
    ServerWatch watch = watches.get(serverId);
    return watch != null && watch.isInDoubt();
  }

  /** Probes a server ahead of its next tick. */
  public void probeNow(String serverId) {
    ServerWatch watch = watches.get(serverId);
    if (watch != null) {
      watch.probeNow();
    }
  }

  /**
   * @deprecated use {@link #probeNow}
   */
  @Deprecated
  @SuppressWarnings("InlineMeSuggester") // Only Error Prone reads that annotation.
  public void prompt(String serverId) {
    probeNow(serverId);
  }

  public void close() {
    watches.values().forEach(ServerWatch::close);
    watches = new HashMap<>();
    if (pauses != null) {
      pauses.close();
      pauses = null;
    }
  }
}

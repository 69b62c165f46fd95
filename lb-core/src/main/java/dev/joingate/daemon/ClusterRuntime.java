package dev.joingate.daemon;

import static java.util.Objects.requireNonNull;

import dev.joingate.config.ConfigSource;
import dev.joingate.config.Settings;
import dev.joingate.control.Control;
import dev.joingate.control.Saver;
import dev.joingate.control.StateFile;
import dev.joingate.discovery.Resolver;
import dev.joingate.monitor.Loop;
import dev.joingate.monitor.ThreadLoop;
import dev.joingate.pools.Pools;
import dev.joingate.proxy.Gate;
import dev.joingate.proxy.Proxy;
import dev.joingate.systemd.Activation;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * All that a daemon runs for its cluster: the settings and their reloads, the probes, control and
 * the state folder. It starts in two steps, because the relay needs its {@link #gate} and control
 * needs the relay.
 */
final class ClusterRuntime {
  private static final long POLL_FILES_EVERY = Duration.ofMillis(500).toNanos();

  private final ConfigSource source;
  private final FileWatch watch;
  private final Settings initial;
  private final Parts parts;
  private final ThreadLoop loop;
  private final Prober prober;
  private final ControlGate gate;
  private volatile @Nullable Running running;

  private record Running(StateStore store, Control control, Pools pools, Reloader reloader) {}

  /**
   * Reads the credentials, so that bad ones are reported before any port is opened.
   *
   * @param watch the one that loaded {@code settings}
   * @param parts closes whatever is started here
   */
  ClusterRuntime(ConfigSource source, FileWatch watch, Settings settings, Parts parts) {
    this.source = source;
    this.watch = watch;
    this.parts = parts;
    initial = settings;
    loop = parts.add(new ThreadLoop("control"));
    prober = parts.add(new Prober(settings));
    gate = new ControlGate(loop, settings);
  }

  /** Starts probing. */
  void start(StateStore store, Proxy proxy, Activation activation, ExecutorService background) {
    parts.add(store);
    Saver saver = new Saver(store.initial, store::save, background);
    Resolver resolver = new Resolver(InetAddress::getAllByName, background);
    Control control =
        new Control(prober.sources(initial), loop, InstantSource.system(), resolver, proxy, saver);
    gate.connect(control);
    Pools pools =
        parts.add(
            new Pools(
                initial, proxy, background, store.initial.poolDrains(), control::savePoolDrains));
    Reloader reloader =
        new Reloader(source, watch, initial, prober, control, proxy, pools, activation);
    // A reload may have replaced the first prober.
    parts.onClose(() -> reloader.prober().close());
    control.start();
    parts.onClose(() -> control.stop().get(2, TimeUnit.SECONDS));
    parts.onClose(reloader);
    running = new Running(store, control, pools, reloader);
  }

  /** From now on, takes up changed credentials and configuration files. */
  void watchFiles() {
    ThreadLoop thread = parts.add(new ThreadLoop("file-watch"));
    thread.soon(() -> pollFiles(thread));
  }

  Gate gate() {
    return gate;
  }

  /** Control's thread, whose clock is that of every snapshot. */
  Loop loop() {
    return loop;
  }

  /** Those in force, which a reload replaces. */
  Settings settings() {
    return control().snapshot().settings();
  }

  Control control() {
    return running().control();
  }

  Pools pools() {
    return running().pools();
  }

  Reloader reloader() {
    return running().reloader();
  }

  Path stateDir() {
    return store().path;
  }

  StateFile stateFile() {
    return store().file;
  }

  StateStore store() {
    return running().store();
  }

  private Running running() {
    return requireNonNull(running, "not started");
  }

  private void pollFiles(Loop thread) {
    thread.after(POLL_FILES_EVERY, () -> pollFiles(thread));
    reloader().poll();
  }
}

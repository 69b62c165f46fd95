package dev.joingate.daemon;

import dev.joingate.config.BadConfiguration;
import dev.joingate.config.ConfigSource;
import dev.joingate.config.Settings;
import dev.joingate.config.SettingsLoader;
import dev.joingate.control.Control;
import dev.joingate.control.Declined;
import dev.joingate.logging.Logs;
import dev.joingate.pools.Pools;
import dev.joingate.probes.Text;
import dev.joingate.proxy.BindFailure;
import dev.joingate.proxy.Proxy;
import dev.joingate.systemd.Activation;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts a new configuration in force, whole or not at all. */
final class Reloader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

  private static final int POLLS_PER_DETECTION = 10;

  final LongAdder applied = new LongAdder();
  final LongAdder refused = new LongAdder();
  private final ConfigSource source;
  private final Control control;
  private final Proxy proxy;
  private final Pools pools;
  private final Activation activation;
  private final FileWatch watch;

  /** Held while ports are opened, which takes no disk. */
  private final Object opening = new Object();

  private Settings settings;
  private volatile boolean closed;
  private boolean held;
  private int polls;
  private @Nullable Settings lastFound;
  private volatile Prober prober;
  private volatile @Nullable String problem;

  /**
   * @param watch the one that loaded {@code settings}
   */
  Reloader(
      ConfigSource source,
      FileWatch watch,
      Settings settings,
      Prober prober,
      Control control,
      Proxy proxy,
      Pools pools,
      Activation activation) {
    this.pools = pools;
    this.activation = activation;
    this.source = source;
    this.settings = settings;
    this.prober = prober;
    this.control = control;
    this.proxy = proxy;
    this.watch = watch;
  }

  Prober prober() {
    return prober;
  }

  /** Why the last reload was refused, until one succeeds. */
  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** While held it applies nothing, so that the listeners stay as a successor was told. */
  synchronized void hold(boolean now) {
    held = now;
  }

  /** Takes up changed credentials and a changed configuration. */
  synchronized void poll() {
    prober.refresh();
    if (held) {
      return;
    }
    if (watch.hasChanged()) {
      reloadUnattended("the file changed");
    } else if (source.sidecar() != null
        && (++polls % POLLS_PER_DETECTION == 0 || !prober.credentials().loaded())) {
      detectInstallationAgain();
    }
  }

  /** A sidecar starts before its server is set up, so what it found then may not last. */
  private void detectInstallationAgain() {
    Settings found;
    try {
      found = SettingsLoader.load(source);
    } catch (BadConfiguration e) {
      LOG.debug("a bad file is reported when it changes", e);
      return;
    }
    // Once per finding, so that one that is refused is not logged again and again.
    boolean changed = !found.equals(settings) && !found.equals(lastFound);
    lastFound = found;
    if (changed) {
      reloadUnattended("this server's installation changed");
    }
  }

  void reloadUnattended(String cause) {
    try {
      reload(cause);
    } catch (BadConfiguration | Declined e) {
      LOG.debug("refused, and logged as such", e);
    }
  }

  /** Says what it did, or logs and throws why it did nothing. */
  synchronized String reload(String cause) {
    refuseIfClosed();
    if (held) {
      throw Declined.notNow("a hand-over is under way; reload when it has ended");
    }
    try {
      apply(watch.load());
    } catch (BadConfiguration bad) {
      problem =
          "the new configuration was refused, and the old one is in force: "
              + Text.printable(String.valueOf(bad.getMessage()), 1500);
      LOG.error("{}", problem);
      refused.increment();
      throw bad;
    }
    problem = null;
    applied.increment();
    Logs.useJson(settings.jsonLogs());
    LOG.info("reloaded the configuration ({})", cause);
    return "reloaded the configuration";
  }

  private void apply(Settings next) {
    // kubeadm and Kubespray differ only in their files, and look alike until those exist.
    requireSame(next, "distribution", one -> one.distribution().supervisorListener());
    requireSame(next, "checks", Settings::checks);
    requireSame(next, "admin.bind", Settings::adminBind);
    requireSame(next, "state-dir", Settings::stateDirs);
    Preflight.refuseLoops(next);
    activation.check(next);
    Prober old = prober;
    Prober fresh = old.usesCredentialsOf(next) ? old : new Prober(next);
    boolean replaced = !fresh.equals(old);
    try {
      if (replaced
          && source.sidecar() == null
          && old.credentials().loaded()
          && !fresh.credentials().loaded()) {
        // At a start missing files are waited for; here that would put every server out.
        throw new BadConfiguration(
            next.origin("credentials"),
            String.join("; ", fresh.credentials().problems()),
            "Put the new credentials in place, then reload.");
      }
      synchronized (opening) {
        refuseIfClosed();
        bind(next);
      }
    } catch (BindFailure | BadConfiguration | Declined e) {
      if (replaced) {
        fresh.close();
      }
      throw e instanceof BindFailure failure ? failure.explain(next) : (RuntimeException) e;
    }
    try {
      control.reconfigure(fresh.sources(next)).join();
    } finally {
      // Only now has a new listener a pool. Its first clients have waited in the kernel's queue.
      proxy.accept();
      pools.follow(next);
    }
    settings = next;
    prober = fresh;
    if (replaced) {
      old.close();
    }
  }

  private void bind(Settings next) throws BindFailure {
    pools.bind(next);
    try {
      proxy.setFreeBind(next.host().freeBind());
      proxy.bind(next.bound(), next.relaying());
    } catch (BindFailure e) {
      pools.bind(settings);
      pools.follow(settings);
      throw e;
    }
  }

  private void refuseIfClosed() {
    if (closed) {
      throw Declined.notNow("joingate is shutting down");
    }
  }

  private void requireSame(Settings next, String key, Function<Settings, Object> value) {
    if (!value.apply(settings).equals(value.apply(next))) {
      throw new BadConfiguration(
          next.origin(key),
          key + " cannot change while joingate runs",
          key.equals("state-dir")
              ? "Restart joingate, or undo that change."
              : "Run `joingate upgrade`, which keeps every connection, or undo that change.");
    }
  }

  /** After this no reload opens a port. It does not wait for one that a hung disk holds up. */
  @Override
  public void close() {
    synchronized (opening) {
      closed = true;
    }
  }
}

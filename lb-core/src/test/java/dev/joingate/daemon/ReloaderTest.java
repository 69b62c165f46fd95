package dev.joingate.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joingate.admission.History;
import dev.joingate.cli.OnSite;
import dev.joingate.cli.Site;
import dev.joingate.config.ConfigSource;
import dev.joingate.config.Settings;
import dev.joingate.config.SettingsLoader;
import dev.joingate.control.Control;
import dev.joingate.control.Declined;
import dev.joingate.control.Saver;
import dev.joingate.discovery.Resolver;
import dev.joingate.monitor.ThreadLoop;
import dev.joingate.pools.Pools;
import dev.joingate.proxy.BindFailure;
import dev.joingate.proxy.Gate;
import dev.joingate.proxy.Proxy;
import dev.joingate.proxy.Refusal;
import dev.joingate.routing.Table;
import dev.joingate.systemd.Activation;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A reload that is held at a chosen point, which a whole daemon does not allow. */
final class ReloaderTest extends OnSite {
  private Runnable afterReading = () -> {};
  private ThreadLoop loop;
  private Proxy proxy;
  private Control control;
  private Reloader reloader;

  @BeforeEach
  void startAndThenAddAListenerToTheFile() throws IOException, BindFailure {
    String api = "listeners.api { bind = \"" + Site.text(site.freePort(103));
    site.edit("listeners.api { bind = \"" + Site.text(site.api), api);
    ConfigSource source = ConfigSource.of(site.config);
    FileWatch watch =
        new FileWatch(
            consulted -> {
              Settings read = SettingsLoader.load(source);
              afterReading.run();
              return read;
            });
    Settings settings = watch.load();
    loop = site.own(new ThreadLoop("control"));
    Prober prober = site.own(new Prober(settings));
    proxy = site.own(new Proxy(new ToControl(), settings.relaying()));
    Resolver resolver = new Resolver(InetAddress::getAllByName, Runnable::run);
    control =
        new Control(
            prober.sources(settings),
            loop,
            InstantSource.system(),
            resolver,
            proxy,
            Saver.readOnly(History.NONE));
    control.start();
    proxy.listen(settings.bound(), settings.relaying());
    reloader =
        new Reloader(
            source,
            watch,
            settings,
            prober,
            control,
            proxy,
            new Pools(settings, proxy, Runnable::run, Map.of(), control::savePoolDrains),
            new Activation(List.of()));
    String further = "listeners.tunnel { bind = \"%s\", server-port = %d }\n";
    site.edit(api, further.formatted(Site.text(site.api), site.apiservers.get(0).port()) + api);
  }

  @Test
  void aNewListenersFirstClientWaitsForItsPool() throws IOException {
    CompletableFuture<Void> busy = new CompletableFuture<>();
    site.own(() -> busy.complete(null));
    loop.soon(busy::join);
    new Thread(() -> reloader.reload("test")).start();
    Site.eventually(
        () ->
            assertThatCode(() -> site.own(new Socket()).connect(site.api))
                .doesNotThrowAnyException());
    // The turns in which the relay would accept that client, and then look for its server.
    for (int turn = 0; turn < 4; turn++) {
      proxy.ping().join();
    }
    assertThat(proxy.connections() + proxy.traffic("tunnel").refusals(Refusal.NO_SERVER)).isZero();

    busy.complete(null);

    assertThat(site.serverOf(site.connect())).isPositive();
    assertThat(proxy.traffic("tunnel").refusals(Refusal.NO_SERVER)).isZero();
  }

  @Test
  void aReloadThatTheShutdownOvertakesOpensNoPort() {
    afterReading =
        () -> {
          reloader.close();
          proxy.stopAccepting();
        };

    assertThatThrownBy(() -> reloader.reload("test")).isInstanceOf(Declined.class);
    assertThatThrownBy(site::connect).isInstanceOf(ConnectException.class);
  }

  private final class ToControl implements Gate {
    @Override
    public Table table() {
      return control.snapshot().table();
    }

    @Override
    public long now() {
      return loop.now();
    }

    @Override
    public void probe(String serverId) {
      control.probe(serverId);
    }
  }
}

package dev.joingate.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.cli.OnSite;
import dev.joingate.cli.Site;
import dev.joingate.config.ConfigSource;
import dev.joingate.proxy.EchoServer;
import dev.joingate.proxy.EchoStream;
import dev.joingate.systemd.Manager;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;

/** A site with a further listener to echo servers, and the means to take its daemon over. */
abstract class WithEcho extends OnSite {
  protected InetSocketAddress echo;

  @BeforeEach
  void addEchoServers() throws IOException {
    int port = 0;
    for (int n = 1; n <= 3; n++) {
      port =
          site.own(new EchoServer(InetAddress.getByName(site.host(n)), port)).address().getPort();
    }
    echo = site.freePort(103);
    site.edit(
        "state-dir",
        "listeners.echo { bind = \"%s\", server-port = %d }\nstate-dir"
            .formatted(Site.text(echo), port));
  }

  /** Two streams that keep the relay's buffers full. */
  protected List<EchoStream> streams() throws IOException {
    List<EchoStream> streams =
        List.of(site.own(new EchoStream(echo)), site.own(new EchoStream(echo)));
    streams.forEach(EchoStream::awaitProgress);
    return streams;
  }

  protected static void assertEndings(List<EchoStream> streams, EchoStream.Ending ending)
      throws ExecutionException, InterruptedException {
    for (EchoStream stream : streams) {
      assertThat(stream.finish()).isEqualTo(ending);
    }
  }

  protected Daemon takeOver() {
    return takeOver(ConfigSource.of(site.config));
  }

  protected Daemon takeOver(ConfigSource source) {
    return site.own(Daemon.start(source, new Launch(List.of(), true), Manager.NONE, () -> false));
  }

  /** Takes over, and ends the old daemon as its process would. */
  protected Daemon replace(Daemon old) throws InterruptedException {
    return replace(old, ConfigSource.of(site.config));
  }

  protected Daemon replace(Daemon old, ConfigSource source) throws InterruptedException {
    Daemon next = takeOver(source);
    old.handedOver().orTimeout(30, TimeUnit.SECONDS).join();
    old.finish(new CountDownLatch(1));
    old.close();
    return next;
  }

  /** One daemon has the relay, the admin port and the command socket. */
  protected void assertServing() throws IOException {
    assertThat(site.serverOf(site.connect())).isPositive();
    site.awaitReasons("ready", "ready", "ready");
    Site.eventually(() -> assertThat(site.run("reload").exit()).isZero());
  }
}

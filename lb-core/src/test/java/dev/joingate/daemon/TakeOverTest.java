package dev.joingate.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joingate.admin.Answer;
import dev.joingate.admin.CommandSocket;
import dev.joingate.admin.Order;
import dev.joingate.admin.Status;
import dev.joingate.cli.Site;
import dev.joingate.config.ConfigSource;
import dev.joingate.config.Settings;
import dev.joingate.config.SettingsLoader;
import dev.joingate.control.Declined;
import dev.joingate.handover.HandOverSocket;
import dev.joingate.handover.Messages;
import dev.joingate.handover.Step;
import dev.joingate.proxy.EchoStream;
import dev.joingate.proxy.EchoStream.Ending;
import dev.joingate.systemd.Inbox;
import dev.joingate.systemd.Manager;
import io.netty.channel.epoll.LinuxSocket;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One daemon takes another's place. Both are in this process. */
final class TakeOverTest extends WithEcho {
  @Test
  void connectionsDrainsAndCountersAreCarriedOn() throws Exception {
    Daemon old = site.startAndAdmitAll();
    List<EchoStream> streams = streams();
    Socket watch = site.connectTo(2);
    assertThat(site.run("drain", "m2", "--timeout", "1h").exit()).isZero();
    assertThat(site.run("reload").exit()).isZero();
    List<String> counted = counters();

    replace(replace(old));

    assertThat(counters()).isNotEmpty().isEqualTo(counted);
    Status.Standing drained = site.standings("api").get(1);
    assertThat(drained.state()).isEqualTo("draining");
    assertThat(drained.connections()).isOne();
    assertThat(site.serverOf(watch)).isEqualTo(2);
    assertEndings(streams, Ending.WHOLE);
    assertThat(site.run("undrain", "m2").exit()).isZero();
    assertThat(site.dir.resolve("state/state.json")).content().contains("\"drained\": []");
    assertServing();
  }

  @Test
  void whatNeedsARestartCanChangeEvenOnAPortThatTheOldDaemonHas() throws Exception {
    InetSocketAddress checks = site.freePort(104);
    String narrow = "checks.bind = \"" + Site.text(checks) + "\"\n";
    site.edit("state-dir", narrow + "state-dir");
    Daemon old = site.startAndAdmitAll();
    Socket watch = site.connect();

    site.edit(narrow, "checks.bind = \"0.0.0.0:" + checks.getPort() + "\"\n");
    assertThat(site.run("reload").err()).contains("joingate upgrade");
    replace(old);

    new Socket(site.host(105), checks.getPort()).close();
    assertThat(site.status().warnings()).isEmpty();
    assertThat(site.serverOf(watch)).isPositive();
  }

  @Test
  void aServerOrListenerThatIsNoLongerListedKeepsItsConnectionsAndIsStillJudged() throws Exception {
    site.edit("state-dir", "discovery = off\nstate-dir");
    Daemon old = site.startAndAdmitAll();
    Socket watch = site.connectTo(3);
    List<EchoStream> streams = streams();
    Path fewer = site.dir.resolve("fewer.conf");
    Files.writeString(
        fewer, Files.readString(site.config).replaceAll(".*(name = m3|listeners.echo).*\n", ""));

    replace(old, ConfigSource.of(fewer));

    site.awaitReasons("ready", "ready", "removed");
    assertThat(site.serverOf(watch)).isEqualTo(3);
    assertThatThrownBy(() -> new EchoStream(echo)).isInstanceOf(ConnectException.class);
    assertEndings(streams, Ending.WHOLE);
  }

  @Test
  void aPortInUseIsNamedAndCostsNothing() throws Exception {
    Daemon old = site.startAndAdmitAll();
    Socket watch = site.connect();
    Path other = site.dir.resolve("other.conf");
    Files.writeString(
        other,
        Files.readString(site.config)
            + "checks.bind = \"%s\"".formatted(Site.text(site.apiservers.get(0).address())));

    assertThatThrownBy(() -> takeOver(ConfigSource.of(other)))
        .isInstanceOfSatisfying(Declined.class, no -> assertThat(no.isWrongCall()).isFalse())
        .hasMessageContainingAll("checks.bind", "already in use", "goes on serving");

    assertThat(site.serverOf(watch)).isPositive();
    assertServing();
    replace(old);
    assertThat(site.serverOf(watch)).isPositive();
  }

  @Test
  void soIsOneThatIsInTheWayOfAWiderBindOnTheOldDaemonsOwnPort() throws IOException {
    site.startAndAdmitAll();
    site.own(new ServerSocket(site.api.getPort(), 1, InetAddress.getByName(site.host(104))));
    Path wider = site.dir.resolve("wider.conf");
    Files.writeString(
        wider,
        Files.readString(site.config)
            .replace(Site.text(site.api), "0.0.0.0:" + site.api.getPort()));

    assertThatThrownBy(() -> takeOver(ConfigSource.of(wider)))
        .hasMessageContainingAll("listeners.api.bind", "already in use", "goes on serving");

    assertServing();
  }

  @Test
  void aSuccessorInAUnitReportsToItThoughTheOldDaemonWasStartedByHand() throws IOException {
    site.startAndAdmitAll();
    String name = site.dir.resolve("notify").toString();
    Inbox inbox = site.own(new Inbox(name));

    site.own(
        Daemon.start(
            ConfigSource.of(site.config),
            new Launch(List.of(), true),
            new Manager(name, null, List.of()),
            () -> false));

    assertThat(inbox.lines()).contains("READY=1");
  }

  @Test
  void aSuccessorThatIsToldToStopTakesNothing() throws Exception {
    Daemon old = site.startAndAdmitAll();
    Launch launch = new Launch(List.of(), true);

    assertThatThrownBy(
            () -> Daemon.start(ConfigSource.of(site.config), launch, Manager.NONE, () -> true))
        .hasMessageContaining("told to stop");

    assertServing();
    assertThat(old.handedOver()).isNotDone();
  }

  @Test
  void withNoDaemonItIsAPlainStartAndTheSuccessorHoldsTheFolder() throws Exception {
    replace(takeOver());

    assertServing();
    Settings settings = SettingsLoader.load(ConfigSource.of(site.config));
    Site.eventually(
        () ->
            assertThatThrownBy(() -> StateDir.claim(settings).close())
                .hasMessageContaining("another joingate"));
  }

  @Test
  void aDaemonThatIsTooOldIsLeftAlone() throws IOException {
    Path folder = Files.createDirectory(site.dir.resolve("state"));
    site.own(new CommandSocket(folder, order -> Answer.of(2, "unknown"), Threads.pool()));

    assertThatThrownBy(this::takeOver).hasMessageContaining("too old to hand over; restart it");
  }

  @Test
  void aSuccessorThatReadsNoFormatOfOursOrIsOutsideTheUnitIsRefused() throws IOException {
    String name = site.dir.resolve("notify").toString();
    site.own(new Inbox(name));
    site.own(Daemon.start(ConfigSource.of(site.config), new Manager(name, null, List.of())));

    assertThatThrownBy(() -> greet(new Messages.Hello(List.of(0), "0.0", Manager.controlGroup())))
        .hasMessageContaining("restart it instead");
    assertThatThrownBy(() -> greet(new Messages.Hello(List.of(1), "9", "0::/user.slice\n")))
        .hasMessageContaining("run `joingate upgrade`");
  }

  @Test
  void underSystemdTheSuccessorBecomesTheMainProcessWithTheWatchdogAndTheSockets()
      throws Exception {
    String name = site.dir.resolve("notify").toString();
    Inbox inbox = site.own(new Inbox(name));
    LinuxSocket held = LinuxSocket.newSocketStream(false);
    site.own(held::close);
    held.bind(site.api);
    held.listen(16);
    Manager systemd =
        new Manager(
            name, Duration.ofSeconds(60), List.of(new Manager.Passed("api", held.intValue())));
    Daemon old = site.own(Daemon.start(ConfigSource.of(site.config), systemd));
    site.awaitReasons("ready", "ready", "ready");
    inbox.lines();

    replace(old);

    List<String> lines = inbox.lines();
    assertThat(lines).doesNotContain("STOPPING=1");
    assertThat(lines).containsSubsequence("MAINPID=" + ProcessHandle.current().pid(), "WATCHDOG=1");
    assertServing();
    site.edit(Site.text(site.api), Site.text(site.freePort(104)));
    assertThat(site.run("reload").err()).contains("systemd holds this listener's socket");
  }

  @Test
  void upgradeNeedsTheLauncher() {
    site.start();

    Site.Ran ran = site.run("upgrade");

    assertThat(ran.exit()).isEqualTo(2);
    assertThat(ran.err()).contains("restart it instead");
  }

  @Test
  @Timeout(60)
  void aStopWaitsForABusyConnectionAndNotForASilentOne() throws Exception {
    site.edit("state-dir", "shutdown-timeout = 1h\nstate-dir");
    Daemon daemon = site.startAndAdmitAll();
    site.connect();
    List<EchoStream> streams = streams();
    FutureTask<Void> stop =
        new FutureTask<>(
            () -> {
              daemon.finish(new CountDownLatch(1));
              daemon.close();
              return null;
            });

    new Thread(stop).start();
    Site.eventually(() -> assertThat(log.lines()).anyMatch(line -> line.contains("stopping")));

    assertEndings(streams, Ending.WHOLE);
    stop.get();
  }

  private void greet(Messages.Hello hello) throws IOException {
    Path folder = site.dir.resolve("state");
    assertThat(CommandSocket.send(folder, Order.of(Order.Verb.HAND_OVER, "")).exit()).isZero();
    try (HandOverSocket daemon = HandOverSocket.connect(folder)) {
      daemon.sendJson(Step.HELLO, hello, List.of());
      daemon.expect(Duration.ofSeconds(30), Step.OFFER);
    }
  }

  private List<String> counters() throws IOException {
    return site.get("/metrics")
        .body()
        .lines()
        .filter(line -> line.matches("joingate_(connections|reloads)_total.*"))
        .sorted()
        .toList();
  }
}

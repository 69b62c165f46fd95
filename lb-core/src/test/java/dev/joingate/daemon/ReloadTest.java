package dev.joingate.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joingate.admin.Status;
import dev.joingate.cli.OnSite;
import dev.joingate.cli.Site;
import dev.joingate.control.StateFile;
import dev.joingate.probes.testing.TestPki;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

final class ReloadTest extends OnSite {
  @Test
  void aReloadKeepsConnectionsAndVerdicts() throws IOException {
    site.startAndAdmitAll();
    Socket open = site.connectTo(1);
    List<Status.Event> changes = site.status().changes();

    site.edit("name = m1", "name = first");
    assertThat(site.run("reload").exit()).isZero();
    assertThat(site.status().servers().get(0).name()).isEqualTo("first");

    site.edit("name = m2", "name = second");
    Site.eventually(() -> assertThat(site.status().servers().get(1).name()).isEqualTo("second"));

    assertThat(site.serverOf(open)).isOne();
    assertThat(site.status().changes()).isEqualTo(changes);
  }

  @Test
  void namingOtherCredentialFilesPutsNoServerOut() throws IOException {
    site.startAndAdmitAll();
    List<Status.Event> changes = site.status().changes();
    site.edit("client.key", "moved.key");
    assertThat(site.run("reload").err()).contains("moved.key does not exist");

    Files.move(site.dir.resolve("client.key"), site.dir.resolve("moved.key"));
    assertThat(site.run("reload").exit()).isZero();

    int asked = site.supervisors.get(0).requests().size();
    Site.eventually(
        () -> assertThat(site.supervisors.get(0).requests()).hasSizeGreaterThan(asked + 3));
    assertThat(site.status().changes()).isEqualTo(changes);
    assertThat(site.status().warnings()).isEmpty();
  }

  @Test
  void aBadFileIsRefusedAndShownUntilItIsMended() throws IOException {
    site.startAndAdmitAll();
    Socket open = site.connectTo(1);

    site.edit("probes {", "probs {");
    Site.eventually(
        () ->
            assertThat(site.status().warnings())
                .anyMatch(warning -> warning.contains("refused") && warning.contains("probs")));
    Site.Ran ran = site.run("reload");
    assertThat(ran.exit()).isEqualTo(2);
    assertThat(ran.err()).contains(site.config + ":16", "probs", "stays in force");
    assertThat(site.serverOf(open)).isOne();
    assertThat(site.serverOf(site.connect())).isPositive();

    site.edit("probs {", "probes {");
    assertThat(site.run("reload").exit()).isZero();
    assertThat(site.status().warnings()).isEmpty();
  }

  @Test
  void aListenerStaysWhereItIsIfItsNewPortIsTaken() throws IOException {
    site.startAndAdmitAll();
    InetSocketAddress taken = site.freePort(103);
    site.own(new ServerSocket()).bind(taken);
    site.edit(Site.text(site.api), Site.text(taken));

    assertThat(site.run("reload").err()).contains("already in use");
    assertThat(site.serverOf(site.connect())).isPositive();
  }

  @Test
  void sighupReloadsAndSigtermLetsOpenConnectionsFinish() throws IOException, InterruptedException {
    site.edit("state-dir = state", "state-dir = state\nshutdown-timeout = 60s");
    Path output = site.dir.resolve("output");
    Process process = site.spawn(output);
    Site.eventually(() -> assertThat(output).content().contains("admin on"));
    site.awaitReasons("ready", "ready", "ready");
    Socket open = site.connectTo(1);

    assertThat(new ProcessBuilder("sh", "-c", "kill -HUP " + process.pid()).start().waitFor())
        .isZero();
    Site.eventually(
        () -> assertThat(output).content().contains("reloaded the configuration (SIGHUP)"));

    // A stop does not wait for a connection that is silent.
    assertThat(site.serverOf(open)).isOne();
    process.destroy();
    Site.eventually(
        () -> {
          assertThat(site.serverOf(open)).isOne();
          assertThat(output).content().contains("stopping");
        });
    assertThat(site.get("/readyz").status()).isEqualTo(503);
    Site.eventually(
        () -> {
          assertThat(site.serverOf(open)).isOne();
          assertThatThrownBy(() -> site.connect().close()).isInstanceOf(IOException.class);
        });
    assertThat(site.serverOf(open)).isOne();

    open.close();
    assertThat(process.waitFor(30, TimeUnit.SECONDS)).isTrue();
    assertThat(process.exitValue()).isZero();
    assertThat(output).content().doesNotContain(" ERROR ", "s3cret");
  }

  @Test
  void mendingARefusedIncludeReloads() throws IOException {
    site.startAndAdmitAll();
    Path more = site.dir.resolve("more.conf");

    site.edit("state-dir = state", "state-dir = state\ninclude \"more\"");
    Site.eventually(
        () -> assertThat(site.status().warnings()).anyMatch(one -> one.contains("does not exist")));
    Files.writeString(more, "nonsense = 1");
    Site.eventually(
        () -> assertThat(site.status().warnings()).anyMatch(one -> one.contains("nonsense")));
    Files.writeString(more, "drain-timeout = 1s");
    Site.eventually(() -> assertThat(site.status().warnings()).isEmpty());
  }

  @Test
  void anEditDuringTheStartIsTakenUp() throws IOException {
    // The warning about this file comes between reading the configuration and serving.
    Files.writeString(Files.createDirectory(site.dir.resolve("state")).resolve("state.json"), "{");
    String edited = Files.readString(site.config).replace("name = m1", "name = first");
    java.util.logging.Logger logger = java.util.logging.Logger.getLogger(StateFile.class.getName());
    logger.setFilter(
        warning -> {
          TestPki.write(site.config, edited);
          return true;
        });
    site.own(() -> logger.setFilter(null));

    site.start();

    Site.eventually(() -> assertThat(site.status().servers().get(0).name()).isEqualTo("first"));
  }

  @Test
  void aRemovedListenersConnectionsAreShownAndDrained() throws IOException {
    // The site's clients come in through the further listener.
    String api = "listeners.api { bind = \"" + Site.text(site.freePort(103));
    String further =
        "listeners.tunnel { bind = \"%s\", server-port = %d }\n"
            .formatted(Site.text(site.api), site.apiservers.get(0).port());
    site.edit("listeners.api { bind = \"" + Site.text(site.api), further + api);
    site.startAndAdmitAll();
    Socket open = site.connectTo(1);
    site.edit(further, "");
    assertThat(site.run("reload").exit()).isZero();

    assertThat(site.serverOf(open)).isOne();
    assertThat(site.run("status").out())
        .containsPattern("m1 .* tunnel +draining +removed +\\d+s +1");
    assertThat(site.status().listeners().get("tunnel").connections()).isPositive();
    assertThat(site.run("drain", "m1", "--json").json().get("remaining").getAsInt()).isOne();

    for (String server : List.of("m1", "m2", "m3")) {
      assertThat(site.run("drain", server, "--wait", "--force", "--timeout", "0").exit()).isZero();
    }
    assertThat(site.serverOf(open)).isZero();
    assertThat(site.status().listeners()).containsOnlyKeys("api", "registration");
  }
}

package dev.joingate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joingate.admin.Status;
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

    process.destroy();
    Site.eventually(() -> assertThat(output).content().contains("stopping"));
    assertThat(site.get("/readyz").status()).isEqualTo(503);
    assertThatThrownBy(site::connect).isInstanceOf(IOException.class);
    assertThat(site.serverOf(open)).isOne();

    open.close();
    assertThat(process.waitFor(30, TimeUnit.SECONDS)).isTrue();
    assertThat(process.exitValue()).isZero();
    assertThat(output).content().doesNotContain(" ERROR ", "s3cret");
  }
}

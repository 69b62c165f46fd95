package dev.joingate.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.fixture.programs.Outcome;
import dev.joingate.probes.testing.TestPki;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The maintainer scripts, on a PATH of stand-ins that only note how they were called. */
class HooksTest {
  @TempDir Path dir;

  @BeforeEach
  void hostWithSystemdAndTheUser() throws IOException {
    Files.createDirectories(dir.resolve("run/systemd/system"));
    Files.createDirectories(dir.resolve("var/lib/joingate"));
    for (String program : List.of("systemctl", "groupadd", "useradd", "install", "rm", "getent")) {
      standIn(program, 0);
    }
  }

  @Test
  void aFirstInstallAddsTheUserAndStartsNothing() throws IOException {
    standIn("getent", 2);
    Files.delete(dir.resolve("var/lib/joingate"));

    for (List<String> calls : List.of(run("deb/postinst", "configure", ""), run("rpm/post", "1"))) {
      assertThat(calls)
          .extracting(call -> call.split(" ")[0])
          .containsExactly("groupadd", "useradd", "install", "systemctl");
      assertThat(calls).endsWith("systemctl daemon-reload");
    }
  }

  @Test
  void anUpgradeHandsOverAndStopsNothing() throws IOException {
    joingate(0, 0);

    assertThat(run("deb/prerm", "upgrade", "2")).isEmpty();
    assertThat(run("deb/postrm", "upgrade", "2")).isEmpty();
    assertThat(run("rpm/post", "2")).containsExactly("systemctl daemon-reload");
    assertThat(run("rpm/preun", "1")).isEmpty();
    for (List<String> calls : upgrades()) {
      assertThat(calls)
          .contains(
              "joingate-sidecar.service: upgrade --json --sidecar",
              "joingate.service: upgrade --json")
          .noneMatch(call -> call.matches("systemctl .*(restart|stop) .*"));
    }
  }

  @ParameterizedTest
  @CsvSource({"2, '\"balancer\"'", "1, null"})
  void aDaemonThatIsTooOldToHandOverOrCannotBeFoundIsRestarted(int upgrade, String daemon)
      throws IOException {
    joingate(upgrade, daemon, 0);

    for (List<String> calls : upgrades()) {
      assertThat(calls)
          .contains(
              "systemctl try-restart joingate-sidecar.service",
              "systemctl try-restart joingate.service");
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "2, 2"})
  void aFailedHandOverOrABadFileLeavesTheDaemonRunningAndDoesNotFailTheUpgrade(
      int upgrade, int check) throws IOException {
    joingate(upgrade, check);

    for (List<String> calls : upgrades()) {
      assertThat(calls).isNotEmpty().noneMatch(call -> call.contains("restart"));
    }
  }

  @Test
  void everyNamedClusterIsUpgradedToo() throws IOException {
    joingate(0, 0);
    script("systemctl", "[ $1 != list-units ] || echo joingate@prod.service loaded active running");

    for (List<String> calls : upgrades()) {
      assertThat(calls).contains("joingate@prod.service: upgrade --json --cluster prod");
    }
  }

  @Test
  void whatDoesNotRunIsNotStarted() throws IOException {
    joingate(0, 0);
    standIn("systemctl", 3);

    for (List<String> calls : upgrades()) {
      assertThat(calls).isNotEmpty().noneMatch(call -> call.matches(".*(upgrade|start).*"));
    }
  }

  @Test
  void removalStopsSocketsBeforeServicesAndKeepsTheState() throws IOException {
    for (List<String> calls : List.of(run("deb/prerm", "remove"), run("rpm/preun", "0"))) {
      assertThat(calls)
          .containsSubsequence(
              "systemctl stop joingate-api.socket",
              "systemctl stop joingate.service",
              "systemctl --quiet --no-reload disable joingate.service")
          .contains(
              "systemctl stop joingate-redirect@*",
              "systemctl --quiet --no-reload disable joingate-redirect@.service");
    }
    assertThat(run("deb/postrm", "remove")).containsExactly("systemctl daemon-reload");
    assertThat(run("rpm/postun", "0")).containsExactly("systemctl daemon-reload");
    assertThat(run("deb/postrm", "purge"))
        .singleElement()
        .asString()
        .startsWith("rm ")
        .doesNotContain("/etc");
  }

  @Test
  void withNoRunningSystemdNothingIsAskedOfIt() throws IOException {
    Files.delete(dir.resolve("run/systemd/system"));

    assertThat(run("deb/postinst", "configure", "1")).isEmpty();
    assertThat(run("rpm/postun", "1")).isEmpty();
    assertThat(run("deb/prerm", "remove")).isNotEmpty().allMatch(call -> call.contains("disable"));
    Files.delete(dir.resolve("systemctl"));
    assertThat(run("deb/prerm", "remove")).isEmpty();
  }

  /** What the deb's and the rpm's upgrade call. */
  private List<List<String>> upgrades() throws IOException {
    return List.of(run("deb/postinst", "configure", "1"), run("rpm/postun", "1"));
  }

  private void joingate(int upgrade, int others) throws IOException {
    joingate(upgrade, "\"balancer\"", others);
  }

  /** With the exit status of its `upgrade`, who answers that, and its other commands' status. */
  private void joingate(int upgrade, String daemon, int others) throws IOException {
    TestPki.write(dir.resolve("etc/joingate/joingate.conf"), "");
    TestPki.write(dir.resolve("etc/joingate/sidecar.conf"), "");
    script(
        "usr/bin/joingate",
        """
        [ $1 = upgrade ] || exit %d
        echo '{"message": "'"$*"'", "daemon": %s}'
        exit %d
        """
            .formatted(others, daemon, upgrade));
  }

  private void standIn(String program, int exit) throws IOException {
    script(program, "echo %s \"$@\"\nexit %d".formatted(program, exit));
  }

  private void script(String name, String lines) throws IOException {
    Path file = TestPki.write(dir.resolve(name), "#!/bin/sh\n" + lines + "\n");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  private List<String> run(String hook, String... arguments) throws IOException {
    String script =
        Hooks.script(new Build(Path.of(""), "1"), hook)
            .replaceAll("([ (])/(run|var|usr|etc)/", "$1" + dir + "/$2/");
    List<String> command =
        new ArrayList<>(List.of("env", "PATH=" + dir, "/bin/sh", "-c", script, hook));
    command.addAll(List.of(arguments));
    return Outcome.of(Duration.ofMinutes(1), command).orThrow().out().lines().toList();
  }
}

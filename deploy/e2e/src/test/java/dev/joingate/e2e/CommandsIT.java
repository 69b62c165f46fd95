package dev.joingate.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.joingate.config.Distribution;
import dev.joingate.fixture.ControlPlane;
import dev.joingate.fixture.Joingate;
import dev.joingate.fixture.JoingateConfig;
import dev.joingate.fixture.Layout;
import dev.joingate.fixture.Server;
import dev.joingate.fixture.StatusReport;
import dev.joingate.fixture.Wait;
import dev.joingate.fixture.Watch;
import dev.joingate.fixture.programs.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Exit statuses: 0 for fine, 1 when the cluster or a server is not, 2 for a wrong call. */
class CommandsIT {
  private static ControlPlane plane;
  private static Server healthy;
  private static Server absent;

  @BeforeAll
  static void start() {
    plane = new ControlPlane("commands", Distribution.RKE2);
    healthy = plane.found(1).get(0);
    absent = plane.server(2);
  }

  @AfterAll
  static void stop() {
    plane.close();
  }

  @Test
  void checkJudgesAServerWithNoDaemon() {
    Joingate joingate = plane.joingate().servers(List.of(healthy, absent)).write();

    assertOutcome(joingate.run("check", healthy.name()), 0, healthy.name(), "admitted");
    assertOutcome(
        joingate.run("check", absent.address()), 1, absent.name(), "apiserver-unreachable");
    assertOutcome(joingate.run("check", "no-such-server"), 2, "no-such-server");
  }

  @Test
  void statusReportsTheDaemonsViewAndFailsWithoutOne() {
    Joingate joingate = plane.joingate().servers(List.of(healthy)).start();
    try {
      joingate.awaitAdmitted(List.of(healthy));
      assertOutcome(joingate.run("status"), 0, healthy.name(), "admitted");
      StatusReport printed =
          new Gson().fromJson(joingate.run("status", "--json").orThrow().out(), StatusReport.class);
      assertThat(printed.of(healthy)).containsOnlyKeys("api", "registration");

      healthy.supervisor().kill();
      joingate.awaitReason(healthy, "registration", "supervisor-unreachable");
      assertOutcome(joingate.run("status"), 1, "supervisor-unreachable");
    } finally {
      joingate.process().kill();
      healthy.startSupervisor();
    }
    assertOutcome(joingate.run("status"), 1, "no joingate answers");
  }

  @Test
  void upgradeKeepsAWatchAndABadFileOnlyFailsIt() throws IOException {
    Joingate joingate = plane.joingate().servers(List.of(healthy)).start();
    joingate.awaitAdmitted(List.of(healthy));
    String good = Files.readString(joingate.config());
    List<ProcessHandle> successors = new ArrayList<>();
    try (Watch watch = joingate.client().watchNamespaces()) {
      Files.writeString(joingate.config(), good + "\ndrain-timeout = soon\n");
      assertOutcome(joingate.run("upgrade"), 1, "drain-timeout", "goes on serving");
      Files.writeString(joingate.config(), good);

      Outcome upgraded = joingate.run("upgrade");
      Pattern.compile("process (\\d+)")
          .matcher(upgraded.out())
          .results()
          .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid.group(1))).stream())
          .forEach(successors::add);

      assertOutcome(upgraded, 0, "1 open connection moved");
      assertThat(successors).hasSize(1);
      assertThat(joingate.process().awaitExit()).isZero();
      assertThat(joingate.client().createNamespace("upgraded").ok()).isTrue();
      Wait.until("the watch delivers").until(() -> watch.saw("upgraded"));
    } finally {
      successors.forEach(ProcessHandle::destroyForcibly);
      joingate.process().kill();
    }
  }

  @Test
  void validateAcceptsAGoodFileAndNamesTheMistakeInABadOne() {
    assertOutcome(plane.joingate().servers(List.of(healthy)).write().run("validate"), 0);

    Joingate misspelt = plane.joingate().servers(List.of(healthy)).set("drain-timout = 5s").write();
    assertOutcome(
        misspelt.run("validate"), 2, misspelt.config().toString(), "drain-timout", "drain-timeout");
  }

  @Test
  void runRefusesToDropTheEtcdCheckSilently() {
    Layout files = healthy.files();
    Joingate joingate =
        plane
            .joingate()
            .servers(List.of(healthy))
            .credentials(JoingateConfig.tls("apiserver", files.serverCa().cert(), files.admin()))
            .write();

    assertOutcome(joingate.run("run"), 2, "etcd", "datastore = external");
  }

  @Test
  void runNamesAPortThatIsInUse() {
    String taken = healthy.address() + ":" + plane.subnet().etcdPeer();
    Joingate joingate =
        plane
            .joingate()
            .servers(List.of(healthy))
            .set("listeners.api.bind = \"" + taken + "\"")
            .write();

    assertOutcome(joingate.run("run"), 2, taken, "in use");
  }

  @Test
  void anUnknownCommandIsAWrongCall() {
    assertOutcome(Joingate.launch("stauts"), 2, "stauts");
  }

  private static void assertOutcome(Outcome outcome, int exit, String... words) {
    assertThat(outcome.exit()).as("%s", outcome).isEqualTo(exit);
    String printed = outcome.out() + outcome.err();
    assertThat(words).allSatisfy(word -> assertThat(printed).contains(word));
    assertThat(printed).as("no stack trace").doesNotContain("\tat ");
  }
}

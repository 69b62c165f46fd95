package dev.joingate.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.joingate.admission.History;
import dev.joingate.admission.Home;
import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.SidecarReport;
import dev.joingate.simulation.Cluster;
import dev.joingate.simulation.Scenario;
import dev.joingate.simulation.Simulation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class StateFileTest extends Scenario {
  private static final Saved GOLDEN =
      new Saved(
          new History(
              new Home(
                  "cdf818194e3a8c32",
                  List.of(
                      new EtcdMember(
                          "8e9e05c52164694d",
                          "m1",
                          false,
                          List.of("https://192.0.2.1:2380"),
                          List.of("https://192.0.2.1:2379")),
                      new EtcdMember(
                          "ff", "", true, List.of("https://[2001:db8::2]:2380"), List.of())),
                  9_007_199_254_740_993L,
                  true),
              List.of(
                  new History.Stray("cdf818194e3a8c32", "a1", true),
                  new History.Stray("b2", "c3", false)),
              Set.of("0a1b", "2c3d")),
          Set.of("192.0.2.1"));

  @TempDir Path folder;

  /** Installed versions have written this file. It is never edited: a new format gets another. */
  private static String golden() throws IOException {
    try (InputStream in = StateFileTest.class.getResourceAsStream("state-format-1.json")) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Test
  void formatOneOpensWhole() throws IOException {
    assertThat(load(golden())).isEqualTo(GOLDEN);
    assertThat(sim.log.take()).isEmpty();
  }

  @Test
  void whatIsSavedIsFormatOneAndLeavesNoDraft() throws IOException {
    assertThat(new StateFile(folder).save(GOLDEN)).isTrue();
    assertThat(JsonParser.parseString(Files.readString(folder.resolve("state.json"))))
        .isEqualTo(JsonParser.parseString(golden()));
    assertThat(folder.toFile().list()).containsExactly("state.json");
  }

  @Test
  void ordersFromTheServersAreKept() {
    Saved state =
        new Saved(
            GOLDEN.history(),
            GOLDEN.drained(),
            GOLDEN.onceAdmitted(),
            Map.of("192.0.2.2", new SidecarReport.Drain("d1", 30_000, true, false)),
            List.of("a1", "a2"),
            Map.of("https", Set.of("192.0.2.31")));

    assertThat(new StateFile(folder).save(state)).isTrue();

    assertThat(new StateFile(folder).load()).isEqualTo(state);
  }

  @Test
  void aFileCutAtAnyOffsetIsOneWarningAndIsKept() throws IOException {
    String whole = golden().strip();
    for (int length = 0; length < whole.length(); length++) {
      assertSetAside(whole.substring(0, length), "damaged");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "8e9e05c52164694d, not an id",
    "members, others",
    "strays, others",
    "peerUrls, others",
    "drained, others",
    "revision, others",
    "format, others"
  })
  void anEditedFileIsDamaged(String old, String edit) throws IOException {
    assertSetAside(golden().replace(old, edit), "damaged");
  }

  @Test
  void aNewerFormatIsNamedAndKept() throws IOException {
    assertSetAside("{\"format\": 2}", "format 2");
  }

  @Test
  void aDamagedFileIsNoOutage() throws IOException {
    Files.write(folder.resolve("state.json"), new byte[] {0, -1, -2});
    sim.stateDir = folder;
    Cluster home = startThree();
    assertThat(requireNonNull(new StateFile(folder).load().history().home()).clusterId())
        .isEqualTo(home.id);
  }

  @Test
  void anUnwritableFileIsOneWarningAndIsTriedAgain() throws IOException {
    Path obstacle = Files.createDirectory(folder.resolve("state.json.new"));
    sim.stateDir = folder;
    world.cluster(a, b, c);
    start(Simulation.config("rke2", a, b, c));
    assertThat(sim.finish(sim.control().drain(a.address, null, false)).saved()).isFalse();
    assertUsableFor(30_000, b, c);
    assertThat(sim.log.take()).filteredOn(line -> line.contains("cannot write")).hasSize(1);
    Files.delete(obstacle);
    sim.run(10_100);
    assertThat(new StateFile(folder).load().drained()).containsExactly(a.address);
  }

  @ParameterizedTest
  @ValueSource(strings = {"state.json", "state.json.new", "state.json.unusable"})
  void nothingIsWrittenThroughALink(String name, @TempDir Path elsewhere) throws IOException {
    Path other = Files.writeString(elsewhere.resolve("other"), "precious");
    Files.createSymbolicLink(folder.resolve(name), other);
    if (!name.equals("state.json")) {
      load("damaged");
    }

    assertThat(new StateFile(folder).save(GOLDEN)).isTrue();

    assertThat(other).hasContent("precious");
    assertThat(new StateFile(folder).load()).isEqualTo(GOLDEN);
  }

  @Test
  void aCommandIsToldOfAnUnusableFileButNotOfAnAbsentOne(@TempDir Path second) throws IOException {
    List<Path> folders = List.of(folder, second);
    assertThat(StateFile.inspect(folders)).isEqualTo(new StateFile.Found(Saved.NONE, null));

    new StateFile(second).save(GOLDEN);
    assertThat(StateFile.inspect(folders)).isEqualTo(new StateFile.Found(GOLDEN, null));

    Path damaged = Files.writeString(folder.resolve("state.json"), "{");
    assertThat(StateFile.inspect(folders).problem())
        .contains(damaged.toString(), "damaged", "Fix:");
    assertThat(StateFile.peek(folders)).isEqualTo(GOLDEN.history());
    assertThat(damaged).hasContent("{");
  }

  private void assertSetAside(String text, String cause) throws IOException {
    assertThat(load(text)).isEqualTo(Saved.NONE);
    assertThat(sim.log.take()).singleElement().asString().startsWith("WARNING").contains(cause);
    assertThat(Files.readString(folder.resolve("state.json.unusable"))).isEqualTo(text);
  }

  private Saved load(String text) throws IOException {
    Files.writeString(folder.resolve("state.json"), text);
    return new StateFile(folder).load();
  }
}

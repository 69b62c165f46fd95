package dev.joingate.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.fixture.programs.Outcome;
import dev.joingate.fixture.programs.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Has systemd-analyze, which needs no running systemd, judge the shipped units. */
final class UnitsTest {
  private static final Path UNITS = Path.of("dist", "systemd");

  @TempDir Path dir;

  private record Result(int exit, String output) {}

  @Test
  void systemdUnderstandsEveryLine() throws Exception {
    List<String> arguments =
        new ArrayList<>(List.of("verify", "--recursive-errors=no", "--man=no"));
    try (Stream<Path> units = Files.list(UNITS)) {
      for (Path unit : units.toList()) {
        // It insists that the program exists.
        String text =
            Files.readString(unit).replaceAll("=/usr/\\S*bin/joingate\\S* ", "=/bin/true ");
        arguments.add(Files.writeString(dir.resolve(unit.getFileName()), text).toString());
      }
    }

    assertThat(arguments).anyMatch(argument -> argument.endsWith("joingate.service"));
    assertThat(analyze(arguments)).isEqualTo(new Result(0, ""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"joingate.service", "joingate-sidecar.service"})
  void exposureIsAtMostTwo(String unit) {
    Result result =
        analyze(
            List.of(
                "security",
                "--offline=true",
                "--threshold=20",
                UNITS.resolve(unit).toAbsolutePath().normalize().toString()));

    assertThat(result.output()).contains("Overall exposure level for " + unit);
    assertThat(result.exit()).as(result.output()).isZero();
  }

  @Test
  void aNamedClustersUnitIsTheUsualOneWithItsName() throws IOException {
    assertThat(settings("joingate@.service"))
        .contains("ExecStart=/usr/bin/joingate run --cluster %i", "StateDirectory=joingate-%i")
        .map(line -> line.replaceAll("( --cluster |-)%i", ""))
        .isEqualTo(settings("joingate.service"));
  }

  private static List<String> settings(String unit) throws IOException {
    return Files.readAllLines(UNITS.resolve(unit)).stream()
        .filter(line -> !line.startsWith("#") && !line.startsWith("Description="))
        .toList();
  }

  private static Result analyze(List<String> arguments) {
    Stream<String> program = Stream.of(Program.SYSTEMD_ANALYZE.path().toString());
    Outcome outcome = Outcome.of(Stream.concat(program, arguments.stream()).toArray(String[]::new));
    return new Result(outcome.exit(), outcome.out() + outcome.err());
  }
}

package dev.joingate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.testing.TestPki;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ValidateCommandTest {
  @Test
  void aLostLineIsAWarningAndNoError(@TempDir Path dir) throws IOException {
    String file =
        Files.writeString(
                dir.resolve("twice.conf"),
                "distribution = k3s\nevidence = sidecar\nservers = [a]\nservers = [b]")
            .toString();
    StringWriter out = new StringWriter();

    int exit = Main.run(new PrintWriter(out), new PrintWriter(out), "validate", "--config", file);

    assertThat(exit).isZero();
    assertThat(out.toString())
        .contains("1 server,", "Warning: " + file + ":4: servers is set again");
  }

  @Test
  void aSidecarsFileIsHeldToASidecarsRules(@TempDir Path dir) {
    String good = "distribution = k3s, own-server.data-dir = data\n";
    String file = TestPki.write(dir.resolve("sidecar.conf"), good).toString();
    assertThat(Site.main("validate", "--sidecar", "--config", file).exit()).isZero();

    TestPki.write(Path.of(file), good + "evidence = sidecar");

    assertThat(Site.main("validate", "--sidecar", "--config", file).err())
        .contains("is for a balancer");
  }

  @Test
  void aClusterAndAFileAreNotBothTaken() {
    for (String command : List.of("validate", "run", "doctor", "status", "upgrade")) {
      Site.Ran ran = Site.main(command, "--cluster", "prod", "--config", "other.conf");

      assertThat(ran.exit()).isEqualTo(2);
      assertThat(ran.err()).contains("give one of them");
    }
  }
}

package dev.joingate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.joingate.config.Distribution;
import dev.joingate.config.SettingsLoader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportCommandTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  private int run(String... arguments) {
    return Main.run(new PrintWriter(out), new PrintWriter(err), arguments);
  }

  private static String file(Path dir) throws IOException {
    return Files.writeString(
            dir.resolve("haproxy.cfg"),
            "listen k\n bind :6443\n balance source\n server m1 192.0.2.1:6443")
        .toString();
  }

  @Test
  void theConfigurationIsAloneOnStandardOutput(@TempDir Path dir) throws IOException {
    assertThat(run("import", file(dir), "--distribution", "k3s")).isZero();
    assertThat(SettingsLoader.parse(out.toString(), dir.resolve("joingate.conf")).distribution())
        .isEqualTo(Distribution.K3S);
    assertThat(err.toString()).contains("haproxy.cfg:3: unsafe: balance source");
  }

  @ParameterizedTest
  @CsvSource({"rke2, false", "k3s, true", "kubeadm, true", "kubespray, true"})
  void theLastResortIsOnAndExplained(String distribution, boolean shared, @TempDir Path dir)
      throws IOException {
    assertThat(run("import", file(dir), "--distribution", distribution)).isZero();
    String text = out.toString();
    assertThat(SettingsLoader.parse(text, dir.resolve("joingate.conf")).relaying().lastResort())
        .isTrue();
    assertThat(text).contains("# While no server passes");
    assertThat(text.contains("Joins share this port")).isEqualTo(shared);
  }

  @Test
  void jsonHoldsTheSameConfiguration(@TempDir Path dir) throws IOException {
    assertThat(run("import", file(dir), "--json")).isZero();
    String text =
        JsonParser.parseString(out.toString()).getAsJsonObject().get("configuration").getAsString();
    assertThat(SettingsLoader.parse(text, dir.resolve("joingate.conf")).servers()).hasSize(1);
  }

  @Test
  void poolsAreConvertedOnRequestAndTheAdviceComesLast(@TempDir Path dir) throws IOException {
    Path old = Path.of(file(dir));
    Files.writeString(old, Files.readString(old) + "\nlisten web\n bind :80\n server w 192.0.2.31");
    assertThat(run("import", "--pools", old.toString())).isZero();
    assertThat(SettingsLoader.parse(out.toString(), dir.resolve("joingate.conf")).host().pools())
        .hasSize(1);
    assertThat(err.toString().strip()).endsWith("joingate can replace HAProxy.");
  }

  @Test
  void aMissingFileIsAWrongCallThatPrintsNoConfiguration(@TempDir Path dir) {
    assertThat(run("import", dir.resolve("absent").toString())).isEqualTo(2);
    assertThat(out.toString()).isEmpty();
    assertThat(err.toString()).contains("absent: this cannot be read: no such file");
  }
}

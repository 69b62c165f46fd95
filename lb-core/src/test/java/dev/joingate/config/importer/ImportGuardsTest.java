package dev.joingate.config.importer;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joingate.config.BadConfiguration;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportGuardsTest {
  private static final String[] SCRAPS = {
    "\"",
    "'",
    "\\",
    "{",
    "}",
    ";",
    "#",
    "\n",
    " ",
    ":",
    ",",
    "${HOME}",
    "\u001b[2J",
    "\u2028",
    "\u202e",
    "-",
    "+9",
    "99999999999",
    "[",
    "@",
    "\ud83d"
  };

  @Test
  void namesAndCommentsCannotAddSettings() {
    Imported imported =
        Imported.of(
            """
            listen 'a%sdatastore = external'  # %sdatastore = external
              bind :6443
              server 'x" } ] datastore = external #' 192.0.2.1:6443
              server '${HOME}' 192.0.2.2:6443
              server a\\ndatastore=external 192.0.2.3:6443
              server null 192.0.2.4:6443
            """
                .formatted("\u2028", "\u0085"));
    assertThat(imported.result().configuration()).doesNotContain("datastore", "HOME");
    assertThat(imported.servers())
        .containsExactly("192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4 null");
  }

  @Test
  void passwordsAreNeverRepeated() {
    String text =
        """
        userlist u
          user a insecure-password hunter2
        listen k
          bind :6443 hunter2
          stats auth admin:hunter2
          http-check send hdr Authorization "Bearer hunter2"
          option hunter2
          hunter2
          server m1 192.0.2.1:6443 cookie hunter2 hunter2
        """;
    assertThat(Imported.of(text).result().toString()).doesNotContain("hunter2");
    assertThat(Imported.refusal(text + " server m2 admin:hunter2@192.0.2.2:6443"))
        .doesNotContain("hunter2");
  }

  @Test
  void readsWhatWindowsSaves() throws IOException {
    String text = Imported.sample("rke2.cfg");
    for (Charset charset : List.of(UTF_8, UTF_16, UTF_16LE)) {
      byte[] bytes = ("\ufeff" + text.replace("\n", "\r\n")).getBytes(charset);
      assertThat(Imported.of(Source.read("old", new ByteArrayInputStream(bytes)).text()).result())
          .isEqualTo(Imported.of(text).result());
    }
  }

  @Test
  void inputIsBounded() {
    assertThatThrownBy(
            () -> Source.read("old", new ByteArrayInputStream(new byte[Source.MAX_BYTES + 1])))
        .hasMessageContaining("1 MiB");
    assertThatThrownBy(() -> Source.read("old", new ByteArrayInputStream(new byte[9])))
        .hasMessageContaining("not a text file");
    assertThat(Imported.refusal("stream {".repeat(50_000))).contains("nested");
    assertThat(Imported.refusal("server a 192.0.2.1:6443\n".repeat(257))).contains("more than 256");
    assertThat(
            Imported.refusal(
                "frontend f\ndefault_backend b\n".repeat(500)
                    + "backend b\nserver a b:1\n".repeat(500)))
        .contains("too many");
    assertThat(Imported.refusal("stream" + "\n#".repeat(100_000))).contains("no pool");
  }

  @ParameterizedTest
  @CsvSource({
    "rke2.cfg, false",
    "edge.cfg, false",
    "nginx.conf, false",
    "whole-host.cfg, true",
    "nginx.conf, true"
  })
  void aDamagedFileLoadsOrIsRefusedPlainly(String sample, boolean pools) {
    Choices choices = pools ? Imported.POOLS : Imported.NONE;
    Random random = new Random(4);
    String whole = Imported.sample(sample);
    int loaded = 0;
    for (int round = 0; round < 400; round++) {
      StringBuilder text = new StringBuilder(whole);
      for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
        int at = random.nextInt(text.length());
        text.replace(
            at,
            at + random.nextInt(4),
            random.nextBoolean() ? "" : SCRAPS[random.nextInt(SCRAPS.length)]);
      }
      String said;
      try {
        Importer.convert(new Source("old", text.toString()), choices, Imported.BARE);
        said = "";
      } catch (BadConfiguration refusal) {
        said = String.valueOf(refusal.getMessage());
        assertThat(said).startsWith("old").contains("\n  Fix: ").doesNotContain("would not load");
      }
      if (said.isEmpty()) {
        Importer.Result result = Imported.of(text.toString(), choices).result();
        assertThat(result.configuration()).matches("[ -~\n]++");
        said = result.notes().toString();
        loaded++;
      }
      assertThat(said).as("round %d", round).doesNotContain("s3cr3t", "\u001b", "\u202e", "\u2028");
    }
    assertThat(loaded).isBetween(100, 399);
  }
}

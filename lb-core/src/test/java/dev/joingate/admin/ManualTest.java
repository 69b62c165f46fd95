package dev.joingate.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.http.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ManualTest {
  private static final String PAGE = "share/doc/joingate/docs/reasons.md";

  private Path root;

  @BeforeEach
  void findRoot(@TempDir Path dir) throws IOException {
    root = dir.toRealPath();
  }

  @Test
  void aTarballsOwnPageIsFoundThroughALinkAndBeforeAPackages() throws IOException {
    write("usr/" + PAGE, "packaged");
    Path page = write("opt/joingate/" + PAGE, "unpacked");
    Path link = Files.createSymbolicLink(root.resolve("link"), write("opt/joingate/bin/run", ""));

    Manual manual = new Manual(link, root.resolve("usr"));

    assertThat(manual.reasons()).isEqualTo(page.toString());
    assertThat(manual.unusualFolder()).contains(page.getParent());
    assertThat(manual.reasonsReply()).isEqualTo(Reply.text(200, "unpacked"));
  }

  @Test
  void aPackagesPageIsFoundWhateverBecameOfTheLauncher() throws IOException {
    Path page = write("usr/" + PAGE, "packaged");
    Path usr = root.resolve("usr");

    assertThat(new Manual(null, usr).unusualFolder()).isEmpty();
    assertThat(new Manual(write("usr/lib/joingate/bin/run", ""), usr).reasons())
        .isEqualTo(new Manual(root.resolve("gone"), usr).reasons())
        .isEqualTo(new Manual(null, usr).reasons())
        .isEqualTo(page.toString());
  }

  @Test
  void noPathIsMadeUpWhereNoManualIsInstalled() {
    Manual manual = new Manual(null, root);

    assertThat(manual.reasons()).isEqualTo("docs/reasons.md in joingate's source or packages");
    assertThat(manual.reasonsReply().status()).isEqualTo(404);
    assertThat(manual.reasonsReply().body()).contains(manual.reasons());
  }

  private Path write(String name, String text) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }
}

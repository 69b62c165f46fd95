package dev.joingate.probes.issuing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrivateFolderTest {
  private static final List<String> NAMES = List.of("a", "b");
  private static final Map<String, String> NEW = Map.of("a", "new a", "b", "new b");

  @TempDir Path root;

  private static PrivateFolder failing(Path dir, int step) {
    AtomicInteger moves = new AtomicInteger();
    return new PrivateFolder(
        dir,
        NAMES,
        (from, to) -> {
          if (moves.incrementAndGet() == step) {
            throw new IOException("disk full");
          }
          Files.move(from, to);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void aFailureAtAnyStepLeavesTheOldFiles(int step) throws IOException {
    Path dir = root.resolve("out");
    new PrivateFolder(dir, NAMES).write(Map.of("a", "old a", "b", "old b"), false);
    assertThatThrownBy(() -> failing(dir, step).write(NEW, true)).hasMessage("disk full");
    assertThat(dir.toFile().list()).containsExactlyInAnyOrder("a", "b");
    assertThat(dir.resolve("a")).hasContent("old a");
    assertThat(dir.resolve("b")).hasContent("old b");
  }

  @Test
  void aFailureLeavesNoNewFolder() {
    assertThatThrownBy(() -> failing(root.resolve("out"), 2).write(NEW, false))
        .hasMessage("disk full");
    assertThat(root).isEmptyDirectory();
  }

  @Test
  void linksAreReplacedAndNeverFollowed() throws IOException {
    Path dir = Files.createDirectory(root.resolve("out"));
    Path other = Files.writeString(root.resolve("other"), "kept");
    Files.createSymbolicLink(dir.resolve("a"), root.resolve("absent"));
    assertThatThrownBy(() -> new PrivateFolder(dir, NAMES).write(NEW, false))
        .isInstanceOf(PrivateFolder.Occupied.class);
    Files.createSymbolicLink(dir.resolve("b"), other);

    new PrivateFolder(dir, NAMES).write(NEW, true);
    assertThat(other).hasContent("kept");
    assertThat(root.resolve("absent")).doesNotExist();
    assertThat(dir.resolve("b")).hasContent("new b");
    Path link = Files.createSymbolicLink(root.resolve("link"), dir);
    assertThatThrownBy(() -> new PrivateFolder(link, NAMES).write(NEW, true))
        .hasMessageContaining("symbolic link");
  }

  @Test
  void aSharedFolderIsLeftAsItIs() throws IOException {
    Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x"));
    Files.writeString(root.resolve("other"), "");
    assertThatThrownBy(() -> new PrivateFolder(root, NAMES).write(NEW, true))
        .hasMessageContaining("holds other files");
    assertThat(Files.getPosixFilePermissions(root)).hasSize(7);
    assertThat(root.toFile().list()).containsExactly("other");
  }
}

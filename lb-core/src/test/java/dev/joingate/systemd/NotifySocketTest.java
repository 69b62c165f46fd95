package dev.joingate.systemd;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class NotifySocketTest {
  @Test
  void reachesAPathOnceItExists(@TempDir Path dir) throws IOException {
    String name = dir.resolve("notify").toString();
    NotifySocket socket = new NotifySocket(name);
    assertThat(socket.send("STATUS=lost\n")).isFalse();

    try (Inbox inbox = new Inbox(name)) {
      assertThat(socket.send("READY=1\n")).isTrue();
      assertThat(inbox.lines()).containsExactly("READY=1");
    }
  }

  @Test
  void reachesAnAbstractName() throws IOException {
    String name = "@joingate-" + UUID.randomUUID();
    try (Inbox inbox = new Inbox(name)) {
      // Unpadded, as systemd binds it.
      assertThat(
              Files.readString(
                      Path.of("/proc/net/unix"), java.nio.charset.StandardCharsets.ISO_8859_1)
                  .contains(" " + name + "\n"))
          .isTrue();
      assertThat(new NotifySocket(name).send("READY=1\n")).isTrue();
      assertThat(inbox.lines()).containsExactly("READY=1");
    }
  }
}

package dev.joingate.handover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.apiguardian.api.API.Status.INTERNAL;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apiguardian.api.API;

/** A Unix socket's path holds about 100 bytes, so a deeper one is reached through a short link. */
@API(status = INTERNAL)
public final class SocketPaths {
  private static final int LONGEST = 100;

  /** Binds or connects. */
  public interface Use {
    void at(Path file) throws IOException;
  }

  private SocketPaths() {}

  public static void use(Path directory, String name, Use use) throws IOException {
    if (directory.resolve(name).toString().getBytes(UTF_8).length <= LONGEST) {
      use.at(directory.resolve(name));
      return;
    }
    Path shortcut = Files.createTempDirectory("joingate").resolve("d");
    try {
      Files.createSymbolicLink(shortcut, directory.toAbsolutePath());
      use.at(shortcut.resolve(name));
    } finally {
      Files.deleteIfExists(shortcut);
      Files.delete(requireNonNull(shortcut.getParent()));
    }
  }
}

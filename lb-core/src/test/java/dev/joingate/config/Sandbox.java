package dev.joingate.config;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A machine in a temporary folder. */
record Sandbox(Path root, Map<String, String> environment) {
  /** Three lines that make a valid configuration; a test's own text starts on line 4. */
  static final String BASE =
      "distribution = rke2\nservers = [\"192.0.2.1\"]\ncredentials.dir = creds\n";

  Sandbox(Path root) {
    this(root, Map.of("HOME", "/home/op"));
  }

  Machine machine() {
    return new Machine(root, environment, "m1.example.net");
  }

  Path file() {
    return root.resolve("joingate.conf");
  }

  Settings parse(String hocon) {
    return SettingsLoader.parse(hocon, file(), machine());
  }

  Settings with(String more) {
    return parse(BASE + more);
  }

  Settings load(Path file) {
    return SettingsLoader.load(ConfigSource.of(file), machine());
  }

  Path write(String name, String text) {
    try {
      Files.createDirectories(root.resolve(name).getParent());
      return Files.writeString(root.resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The message that refuses the action, with paths relative to the root. */
  String refusal(Runnable action) {
    return org.junit.jupiter.api.Assertions.assertThrows(BadConfiguration.class, action::run)
        .getMessage()
        .replace(root + "/", "");
  }
}

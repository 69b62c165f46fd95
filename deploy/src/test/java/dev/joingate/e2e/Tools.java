package dev.joingate.e2e;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Programs that the tests need and do not install. */
final class Tools {
  private Tools() {}

  static Path find(String program, String debianPackage) {
    return Stream.of((System.getenv("PATH") + ":/usr/sbin").split(":"))
        .map(dir -> Path.of(dir, program).toAbsolutePath())
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    program + " is not on PATH. On Debian: apt-get install " + debianPackage));
  }
}

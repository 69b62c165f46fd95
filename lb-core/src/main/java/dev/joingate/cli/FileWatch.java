package dev.joingate.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Notices when configuration files change. It polls, which also sees a swapped symbolic link, and
 * it waits for one quiet look, so that a file that is being written is not read half-way.
 */
final class FileWatch {
  private final List<Path> files;
  private final List<Object> loaded;
  private List<Object> last;

  FileWatch(List<Path> files) {
    this.files = files;
    loaded = stamps();
    last = loaded;
  }

  List<Path> files() {
    return files;
  }

  boolean hasChanged() {
    List<Object> before = last;
    last = stamps();
    return last.equals(before) && !last.equals(loaded);
  }

  private List<Object> stamps() {
    List<Object> stamps = new ArrayList<>();
    for (Path file : files) {
      try {
        BasicFileAttributes seen = Files.readAttributes(file, BasicFileAttributes.class);
        stamps.add(Arrays.asList(seen.fileKey(), seen.size(), seen.lastModifiedTime()));
      } catch (IOException e) {
        stamps.add("absent");
      }
    }
    return stamps;
  }
}

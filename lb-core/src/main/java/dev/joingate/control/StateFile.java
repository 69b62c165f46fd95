package dev.joingate.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.joingate.admission.History;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state on disk. Whatever goes wrong here is a warning, never an outage. */
public final class StateFile {
  private static final Logger LOG = LoggerFactory.getLogger(StateFile.class);
  private static final String NAME = "state.json";
  private static final int LARGEST = 4 << 20;

  private final Path file;
  private volatile @Nullable String problem;

  public StateFile(Path directory) {
    file = directory.resolve(NAME);
  }

  /** The daemon's history, for a command that probes by itself; none if it cannot be read. */
  public static History peek(List<Path> directories) {
    for (Path directory : directories) {
      try {
        return new StateFile(directory).read().history();
      } catch (IOException e) {
        LOG.debug("no history in {}", directory, e);
      }
    }
    return History.NONE;
  }

  /** A file that cannot be used is kept under another name, since the next save replaces it. */
  public Saved load() {
    try {
      return read();
    } catch (NoSuchFileException e) {
      return Saved.NONE;
    } catch (IOException e) {
      Path aside = file.resolveSibling(NAME + ".unusable");
      String kept = "it is kept as " + aside;
      try {
        Files.move(file, aside, StandardCopyOption.REPLACE_EXISTING);
      } catch (IOException stuck) {
        kept = "it cannot be moved aside";
      }
      LOG.warn("cannot use {}: {}. Starting with no history; {}", file, FileErrors.plain(e), kept);
      return Saved.NONE;
    }
  }

  /** Replaces the file atomically. False if that failed. */
  public synchronized boolean save(Saved state) {
    Path draft = file.resolveSibling(NAME + ".new");
    try {
      Files.createDirectories(requireNonNull(file.getParent()));
      Files.writeString(draft, StateFormat.write(state));
      sync(draft);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      sync(file.getParent());
      if (problem != null) {
        LOG.info("{} can be written again", file);
      }
      problem = null;
      return true;
    } catch (IOException e) {
      String warning =
          "cannot write %s: %s. Routing goes on, but a restart would forget the home cluster and drains"
              .formatted(file, FileErrors.plain(e));
      if (problem == null) {
        LOG.warn("{}", warning);
      }
      problem = warning;
      return false;
    }
  }

  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  private Saved read() throws IOException {
    if (Files.size(file) > LARGEST || !Files.isRegularFile(file)) {
      throw new IOException("it is not a state file");
    }
    return StateFormat.read(new String(Files.readAllBytes(file), UTF_8));
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }
}

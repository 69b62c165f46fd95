package dev.joingate.probes.issuing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A folder of mode 0700 whose files, of mode 0600, are replaced as a set. They are written aside
 * and then renamed into place, so a link is replaced and never followed, and a failure is undone.
 */
public final class PrivateFolder {
  private static final Set<PosixFilePermission> FOLDER =
      PosixFilePermissions.fromString("rwx------");
  private static final Set<PosixFilePermission> FILE = PosixFilePermissions.fromString("rw-------");
  private static final String STAGING = ".joingate-";

  private final Path dir;
  private final List<String> names;
  private final Mover mover;

  /** One of the files exists. The message is its path. */
  public static final class Occupied extends IOException {
    private Occupied(Path file) {
      super(file.toString());
    }
  }

  /** The folder is no place for secrets. The message says why. */
  public static final class Unfit extends IOException {
    private Unfit(String message) {
      super(message);
    }
  }

  /** Renames a file. */
  interface Mover {
    void move(Path from, Path to) throws IOException;
  }

  private record Move(Path from, Path to) {}

  /**
   * @param names every name of the set, in the order in which the files appear
   */
  public PrivateFolder(Path dir, List<String> names) {
    this(dir, names, (from, to) -> Files.move(from, to, StandardCopyOption.ATOMIC_MOVE));
  }

  PrivateFolder(Path dir, List<String> names, Mover mover) {
    this.dir = dir.toAbsolutePath();
    this.names = List.copyOf(names);
    this.mover = mover;
  }

  /** Writes the contents by name. Replacing also removes the set's files that they lack. */
  public void write(Map<String, String> contents, boolean replace) throws IOException {
    boolean fresh = !Files.exists(dir, NOFOLLOW_LINKS);
    if (fresh) {
      Files.createDirectories(Objects.requireNonNull(dir.getParent()));
      Files.createDirectory(dir, PosixFilePermissions.asFileAttribute(FOLDER));
    } else {
      checkFit(replace);
    }
    try {
      stageAndSwap(contents);
    } catch (IOException e) {
      if (fresh && entries(dir).isEmpty()) {
        Files.delete(dir);
      }
      throw e;
    }
  }

  private void checkFit(boolean replace) throws IOException {
    if (!Files.isDirectory(dir, NOFOLLOW_LINKS)) {
      throw new Unfit(
          dir + (Files.isSymbolicLink(dir) ? " is a symbolic link" : " is not a folder"));
    }
    for (String name : names) {
      Path file = dir.resolve(name);
      if (Files.isDirectory(file, NOFOLLOW_LINKS)) {
        throw new Unfit(file + " is a folder");
      }
      if (!replace && Files.exists(file, NOFOLLOW_LINKS)) {
        throw new Occupied(file);
      }
    }
    // Closing a folder such as /tmp or /etc would break whatever else uses it.
    if (!FOLDER.containsAll(Files.getPosixFilePermissions(dir))
        && !entries(dir).stream()
            .allMatch(entry -> names.contains(entry.getFileName().toString()))) {
      throw new Unfit(dir + " holds other files, and is open to other users");
    }
  }

  private void stageAndSwap(Map<String, String> contents) throws IOException {
    Path staging =
        Files.createTempDirectory(dir, STAGING, PosixFilePermissions.asFileAttribute(FOLDER));
    Deque<Move> done = new ArrayDeque<>();
    try {
      if (!Files.getOwner(dir, NOFOLLOW_LINKS).equals(Files.getOwner(staging, NOFOLLOW_LINKS))) {
        throw new Unfit(dir + " belongs to another user");
      }
      Files.setPosixFilePermissions(dir, FOLDER);
      List<Move> moves = new ArrayList<>();
      for (String name : names) {
        Path file = dir.resolve(name);
        if (Files.exists(file, NOFOLLOW_LINKS)) {
          moves.add(0, new Move(file, staging.resolve(name + ".old")));
        }
        String text = contents.get(name);
        if (text != null) {
          create(staging.resolve(name), text);
          moves.add(new Move(staging.resolve(name), file));
        }
      }
      for (Move move : moves) {
        mover.move(move.from(), move.to());
        done.push(move);
      }
    } catch (IOException e) {
      undo(done, staging, e);
      remove(staging);
      throw e;
    }
    remove(staging);
  }

  private void undo(Deque<Move> done, Path staging, IOException cause) throws IOException {
    try {
      for (Move move : done) {
        mover.move(move.to(), move.from());
      }
    } catch (IOException e) {
      Unfit stuck =
          new Unfit(
              dir + " could be neither written nor restored; its old files are in " + staging);
      stuck.addSuppressed(cause);
      stuck.addSuppressed(e);
      throw stuck;
    }
  }

  private static void create(Path file, String text) throws IOException {
    try (FileChannel channel =
        FileChannel.open(
            file, Set.of(CREATE_NEW, WRITE), PosixFilePermissions.asFileAttribute(FILE))) {
      ByteBuffer bytes = ByteBuffer.wrap(text.getBytes(UTF_8));
      while (bytes.hasRemaining()) {
        channel.write(bytes);
      }
      channel.force(true);
    }
  }

  private static void remove(Path staging) throws IOException {
    for (Path entry : entries(staging)) {
      Files.delete(entry);
    }
    Files.delete(staging);
  }

  private static List<Path> entries(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    }
  }
}

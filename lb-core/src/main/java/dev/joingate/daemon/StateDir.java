package dev.joingate.daemon;

import dev.joingate.config.BadConfiguration;
import dev.joingate.config.Settings;
import dev.joingate.control.FileErrors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folder that this daemon keeps its state in, locked against a second daemon. */
final class StateDir implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StateDir.class);

  final Path path;
  private @Nullable FileChannel lock;
  private boolean closed;

  private StateDir(Path path, @Nullable FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** The first folder that can be written; if none can, the first, unlocked. */
  static StateDir claim(Settings settings) {
    for (Path path : settings.stateDirs()) {
      try {
        if (!Files.isDirectory(path)) {
          Files.createDirectories(path);
          Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-x---"));
        }
        FileChannel channel = open(lockIn(path));
        if (tryLock(channel)) {
          return new StateDir(path, channel);
        }
        channel.close();
        throw new BadConfiguration(
            settings.origin("state-dir"),
            "state-dir = \"" + path + "\": another joingate is using this folder",
            "Stop that one, add --take-over to replace it, or give each its own state-dir.");
      } catch (IOException e) {
        if (Files.exists(path)) {
          LOG.warn(
              "cannot write in {} ({}), so the history and drains kept there may be missed; make it"
                  + " and its files this user's",
              path,
              FileErrors.plain(e));
        }
      }
    }
    return new StateDir(settings.stateDirs().get(0), null);
  }

  /** A folder that another daemon still has. */
  static StateDir unlocked(Path path) {
    return new StateDir(path, null);
  }

  /** Returns with the lock once the old daemon has let go of it, or when this is closed. */
  void lockWhenFree() {
    try {
      FileChannel channel = keep(open(lockIn(path)));
      while (channel.isOpen() && !tryLock(channel)) {
        Thread.sleep(100);
      }
    } catch (IOException e) {
      LOG.warn("cannot lock {}: {}", path, FileErrors.plain(e));
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized FileChannel keep(FileChannel channel) throws IOException {
    lock = channel;
    if (closed) {
      channel.close();
    }
    return channel;
  }

  /** The file that a daemon locks, and leaves behind. */
  static Path lockIn(Path folder) {
    return folder.resolve("lock");
  }

  /** A link is replaced: following it would create a file wherever the folder's owner chose. */
  private static FileChannel open(Path lock) throws IOException {
    if (Files.isSymbolicLink(lock)) {
      Files.delete(lock);
    }
    return FileChannel.open(
        lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
  }

  private static boolean tryLock(FileChannel channel) {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    } catch (IOException e) {
      // Some network file systems have no locks; that is no reason not to start.
      return true;
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (lock != null) {
      lock.close();
    }
  }
}

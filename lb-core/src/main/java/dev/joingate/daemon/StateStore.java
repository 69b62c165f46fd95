package dev.joingate.daemon;

import dev.joingate.config.Settings;
import dev.joingate.control.Saved;
import dev.joingate.control.StateFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Executor;

/** The state folder and its file. In a hand-over two daemons have it, and only one writes. */
final class StateStore implements AutoCloseable {
  final Path path;
  final StateFile file;

  /** What the daemon starts from. */
  final Saved initial;

  private final StateDir folder;
  private volatile boolean writing;
  private volatile Saved latest;

  private StateStore(StateDir folder, StateFile file, Saved initial, boolean writing) {
    this.folder = folder;
    this.file = file;
    this.initial = initial;
    this.writing = writing;
    path = folder.path;
    latest = initial;
  }

  /** Locks the folder, and reads the file. */
  static StateStore claim(Settings settings) {
    StateDir folder = StateDir.claim(settings);
    StateFile file = new StateFile(folder.path);
    return new StateStore(folder, file, file.load(), true);
  }

  /** For a successor, which has been told the state. It touches nothing until {@link #takeOver}. */
  static StateStore beside(Path path, Saved told) {
    return new StateStore(StateDir.unlocked(path), new StateFile(path), told, false);
  }

  /** False if it could not be written. */
  synchronized boolean save(Saved state) {
    latest = state;
    return !writing || file.save(state);
  }

  void takeOver(Executor background) {
    writing = true;
    background.execute(this::saveLatest);
    background.execute(folder::lockWhenFree);
  }

  void stopWriting() {
    writing = false;
  }

  @Override
  public void close() throws IOException {
    folder.close();
  }

  private synchronized void saveLatest() {
    save(latest);
  }
}

package dev.joingate.probes.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects what is logged from INFO up, as "LEVEL message", in place of printing it. */
public final class LogCapture extends Handler implements AutoCloseable {
  private final Logger logger;
  private final @Nullable Level before;
  private final Thread owner = Thread.currentThread();
  private final List<String> lines = new CopyOnWriteArrayList<>();
  private final List<String> own = new ArrayList<>();

  public LogCapture() {
    this("dev.joingate");
  }

  /** Of this logger and those below it. */
  public LogCapture(String name) {
    logger = Logger.getLogger(name);
    before = logger.getLevel();
    logger.setLevel(Level.INFO);
    logger.setUseParentHandlers(false);
    logger.addHandler(this);
  }

  /** The other threads' lines, then those of the test's own that it has not taken. */
  public List<String> lines() {
    return Stream.concat(lines.stream(), ownLines(false).stream()).toList();
  }

  /** The lines that the test's own thread has logged since the last call. */
  public List<String> take() {
    return ownLines(true);
  }

  @Override
  public synchronized void publish(LogRecord entry) {
    Throwable fault = entry.getThrown();
    String line = entry.getLevel() + " " + entry.getMessage() + (fault == null ? "" : ": " + fault);
    (Thread.currentThread().equals(owner) ? own : lines).add(line);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
    logger.setUseParentHandlers(true);
    logger.setLevel(before);
  }

  private synchronized List<String> ownLines(boolean forget) {
    List<String> copy = List.copyOf(own);
    if (forget) {
      own.clear();
    }
    return copy;
  }
}

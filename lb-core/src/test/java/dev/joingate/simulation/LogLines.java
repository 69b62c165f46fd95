package dev.joingate.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects what joingate logs on this thread, as "LEVEL message", in place of printing it. */
public final class LogLines extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("dev.joingate");
  private final boolean printed = logger.getUseParentHandlers();
  private final Thread owner = Thread.currentThread();
  private final List<String> lines = new ArrayList<>();

  public LogLines() {
    logger.setUseParentHandlers(false);
    logger.addHandler(this);
  }

  /** The lines since the last call. */
  public List<String> take() {
    List<String> taken = List.copyOf(lines);
    lines.clear();
    return taken;
  }

  @Override
  public void publish(LogRecord line) {
    if (Thread.currentThread().equals(owner)) {
      lines.add(line.getLevel() + " " + line.getMessage());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
    logger.setUseParentHandlers(printed);
  }
}

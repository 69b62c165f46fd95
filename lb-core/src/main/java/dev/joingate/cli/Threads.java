package dev.joingate.cli;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Threads for work that may block: DNS, the disk and the command socket. */
final class Threads {
  private Threads() {}

  static ExecutorService pool() {
    return Executors.newCachedThreadPool(
        task -> {
          Thread thread = new Thread(task, "background");
          thread.setDaemon(true);
          return thread;
        });
  }
}

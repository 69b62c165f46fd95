package dev.joingate.monitor;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link Loop} on a real thread and the system's monotonic clock. */
public final class ThreadLoop implements Loop, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ThreadLoop.class);

  private final long origin = System.nanoTime();
  private final ScheduledExecutorService thread;

  public ThreadLoop(String name) {
    thread =
        new ScheduledThreadPoolExecutor(
            1,
            task -> {
              Thread made = new Thread(task, name);
              made.setDaemon(true);
              return made;
            },
            new ThreadPoolExecutor.DiscardPolicy());
  }

  @Override
  public long now() {
    return System.nanoTime() - origin;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failure.
  public void after(long delay, Runnable task) {
    thread.schedule(() -> run(task), delay, TimeUnit.NANOSECONDS);
  }

  private static void run(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      LOG.error("internal error; please report it", e);
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}

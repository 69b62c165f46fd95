package dev.joingate.monitor;

/** One thread and its clock. Times are nanoseconds, never negative, and never go back. */
public interface Loop {
  /** A time before all others. */
  long NEVER = -1;

  long now();

  /** Runs a task on the thread, after a delay. May be called from any thread. */
  void after(long delay, Runnable task);

  default void soon(Runnable task) {
    after(0, task);
  }
}

package dev.joingate.daemon;

import dev.joingate.config.ConfigSource;
import dev.joingate.handover.HandOverSocket;
import dev.joingate.logging.Logs;
import dev.joingate.probes.testing.TestPki;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** A daemon whose side of a hand-over stops at one step until a file is deleted. */
final class StallingDaemon {
  /** java.util.logging forgets the level of a logger that nothing refers to. */
  private static final Logger STEPS = Logger.getLogger(HandOverSocket.class.getName());

  private StallingDaemon() {}

  /** Its arguments: the configuration, a step such as "sending CONFIRM", and the file to create. */
  public static void main(String[] arguments) throws InterruptedException {
    Logs.forDaemon();
    STEPS.setLevel(Level.FINE);
    STEPS.addHandler(
        new Handler() {
          @Override
          public void publish(LogRecord step) {
            if (step.getMessage().equals(arguments[1])) {
              Path file = TestPki.write(Path.of(arguments[2]), "");
              while (Files.exists(file)) {
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
              }
            }
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
    Daemon.serve(ConfigSource.of(Path.of(arguments[0])), new Launch(List.of(), true));
  }
}

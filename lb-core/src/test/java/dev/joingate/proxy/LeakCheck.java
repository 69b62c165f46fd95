package dev.joingate.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.testing.LogCapture;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.util.UUID;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails a test class that leaked a buffer. Netty only logs leaks, and only after a collection, so
 * this leaks one of its own and waits for that report, which proves that the others are in too.
 */
final class LeakCheck implements BeforeAllCallback, AfterAllCallback {
  private static final String CANARY = "leaked on purpose ";

  private LogCapture reports;

  @Override
  public void beforeAll(ExtensionContext context) {
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
    reports = new LogCapture(ResourceLeakDetector.class.getName());
  }

  @Override
  public void afterAll(ExtensionContext context) {
    try (LogCapture logged = reports) {
      // The first canary may be reported ahead of a leak from the same collection.
      awaitCanary();
      awaitCanary();
      assertThat(logged.lines())
          .filteredOn(line -> !line.contains(CANARY) && line.contains("dev.joingate.proxy"))
          .as("leaks")
          .isEmpty();
    }
  }

  private void awaitCanary() {
    String hint = CANARY + UUID.randomUUID();
    PooledByteBufAllocator.DEFAULT.directBuffer(1).touch(hint);
    Rig.until(
        () -> {
          System.gc();
          PooledByteBufAllocator.DEFAULT.directBuffer(1).release();
          return reports.lines().stream().anyMatch(line -> line.contains(hint));
        });
  }
}

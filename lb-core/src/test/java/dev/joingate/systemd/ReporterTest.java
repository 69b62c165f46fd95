package dev.joingate.systemd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.simulation.FakeLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

final class ReporterTest {
  private final FakeLoop loop = new FakeLoop();
  private final List<String> sent = new ArrayList<>();
  private boolean full;
  private Optional<String> stuck = Optional.empty();
  private String status = "fine";

  @Test
  void saysReadyAtOnceAndThenOnlyWhatChanges() {
    start(null);
    loop.advance(5000);
    status = "m1 said\nSTOPPING=1";
    loop.advance(5000);

    assertThat(sent).containsExactly("READY=1\nSTATUS=fine\n", "STATUS=m1 said STOPPING=1\n");
  }

  @Test
  void feedsTheWatchdogOnlyWhileLive() {
    start(Duration.ofSeconds(2));
    loop.advance(500);
    stuck = Optional.of("a relay thread is stuck");
    loop.advance(10_000);
    stuck = Optional.empty();
    loop.advance(500);

    assertThat(sent)
        .containsExactly(
            "READY=1\nSTATUS=fine\nWATCHDOG=1\n",
            "WATCHDOG=1\n",
            "STATUS=a relay thread is stuck\n",
            "STATUS=fine\nWATCHDOG=1\n");
  }

  @Test
  void repeatsAMessageThatDidNotGo() {
    full = true;
    start(null);
    full = false;
    loop.advance(5000);

    assertThat(sent).containsExactly("READY=1\nSTATUS=fine\n");
  }

  @Test
  void stoppingIsTheLastWord() {
    start(Duration.ofSeconds(10)).stopping();
    loop.advance(5000);

    assertThat(sent).hasSize(2).endsWith("STOPPING=1\nSTATUS=stopping\n");
  }

  private Reporter start(@Nullable Duration watchdog) {
    Reporter reporter =
        new Reporter(message -> !full && sent.add(message), watchdog, () -> stuck, () -> status);
    reporter.start(loop);
    return reporter;
  }
}

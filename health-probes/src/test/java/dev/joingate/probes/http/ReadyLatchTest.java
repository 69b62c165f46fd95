package dev.joingate.probes.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.Failure;
import dev.joingate.probes.SupervisorFact;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

final class ReadyLatchTest {
  private static final SupervisorFact OPEN =
      new SupervisorFact(null, SupervisorFact.Latch.OPEN, "");
  private static final SupervisorFact REJECTED =
      SupervisorFact.failed(new Failure(Failure.Kind.CREDENTIALS_REJECTED, "401"));

  private final ReadyLatch latch = new ReadyLatch();
  private long now = -5_000_000_000L;

  @Test
  void backsOffFromASupervisorThatIsNotReady() {
    assertPauses(OPEN, 250, 500, 1000, 2000, 3000, 3000);
  }

  @Test
  void backsOffMuchFurtherFromOneThatRejectsTheToken() {
    assertPauses(REJECTED, 15_000, 30_000, 60_000, 120_000, 120_000);
    assertPauses(OPEN, 250);
  }

  @Test
  void aLostConnectionKeepsThePauseButAnAbsenceEndsIt() {
    latch.record(OPEN, now);

    latch.connectionLost();
    assertThat(latch.isDue(now)).isFalse();

    latch.forget();
    assertThat(latch.isDue(now)).isTrue();
  }

  private void assertPauses(SupervisorFact answer, long... millis) {
    for (long pause : millis) {
      latch.record(answer, now);
      now += TimeUnit.MILLISECONDS.toNanos(pause);
      assertThat(latch.isDue(now - 1)).isFalse();
      assertThat(latch.isDue(now)).isTrue();
    }
  }
}

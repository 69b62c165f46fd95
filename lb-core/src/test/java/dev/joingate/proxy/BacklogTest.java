package dev.joingate.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class BacklogTest {
  private final Backlog backlog = new Backlog();
  private final ByteBuffer largestRead = ByteBuffer.allocate(Backlog.LARGEST_READ);

  @Test
  void keepsItsMemoryBetweenTheStallsOfOneSlowReader() {
    ByteBuf held = backlog.hold(null, largestRead);
    long reserved = backlog.reserved();

    backlog.release(held);

    assertThat(backlog.reserved()).isPositive().isEqualTo(reserved);
  }

  @Test
  void givesMemoryBackAfterManyReadersHaveStalled() {
    List<ByteBuf> held = new ArrayList<>();
    while (backlog.held() < Backlog.BUDGET) {
      held.add(backlog.hold(null, largestRead.clear()));
    }

    held.forEach(backlog::release);

    assertThat(backlog.reserved()).isLessThan(Backlog.BUDGET / 4);
  }
}

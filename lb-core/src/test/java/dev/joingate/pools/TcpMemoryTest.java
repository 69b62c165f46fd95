package dev.joingate.pools;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TcpMemoryTest {
  @ParameterizedTest
  @CsvSource({"16000, false", "16001, true"})
  void itIsShortFromHalfTheKernelsThreshold(int pages, boolean isShort) {
    String usage =
        "sockets: used 90\nTCP: inuse 9 orphan 0 tw 1 alloc 12 mem %d\nUDP: inuse 1 mem 99999\n";

    assertThat(TcpMemory.isShort("24000\t32000\t48000\n", usage.formatted(pages)))
        .isEqualTo(isShort);
  }
}

package dev.joingate.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HelloTest {
  @Test
  void aHelloIsPartialAtEveryOffsetAndThenComplete() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      byte[] hello =
          Hellos.of(random, random.nextInt(300), 1 + random.nextInt(seed % 2 == 0 ? 6 : 400));
      byte[] more = Wire.join(hello, seed % 3 == 0 ? Hellos.SMALL : Hellos.EARLY_DATA);

      for (int cut = 0; cut <= more.length; cut++) {
        Hello expected =
            cut < hello.length ? Hello.PARTIAL : cut == hello.length ? Hello.COMPLETE : Hello.OTHER;
        assertThat(HelloFuzzer.read(more, cut))
            .as("seed %d, cut %d", seed, cut)
            .isEqualTo(expected);
      }
    }
  }

  @Test
  void aDamagedHelloKeepsTheInvariantsAtEveryOffset() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      byte[] hello = Hellos.of(random, random.nextInt(20), 1 + random.nextInt(20));
      hello[random.nextInt(hello.length)] = (byte) random.nextInt(24);

      for (int cut = 0; cut <= hello.length; cut++) {
        HelloFuzzer.fuzzerTestOneInput(Arrays.copyOf(hello, cut));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"47", "1703", "1602", "1603010000", "160301000402", "16030100050100000000"})
  void otherProtocolsAndMessagesAreKnownAtTheirFirstWrongByte(String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex);

    assertThat(HelloFuzzer.read(bytes, bytes.length)).isEqualTo(Hello.OTHER);
  }
}

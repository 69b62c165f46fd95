package dev.joingate.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProxyHeaderTest {
  @Test
  void aHeaderIsIncompleteAtEveryOffsetAndThenNamesItsClient() throws Exception {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      InetSocketAddress client = client(random);
      byte[] header = header(random, client);
      byte[] more = Wire.join(header, Wire.bytes("\r\nPROXY"));

      for (int cut = 0; cut <= more.length; cut++) {
        assertThat(ProxyHeaderFuzzer.read(more, cut))
            .as("seed %d, cut %d", seed, cut)
            .isEqualTo(
                cut < header.length
                    ? ProxyHeader.Missing.INCOMPLETE
                    : new ProxyHeader.Found(header.length, client));
      }
    }
  }

  @Test
  void aDamagedHeaderKeepsTheInvariantsAtEveryOffset() throws Exception {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      byte[] header = header(random, client(random));
      header[random.nextInt(header.length)] = (byte) random.nextInt(64);

      for (int cut = 0; cut <= header.length; cut++) {
        ProxyHeaderFuzzer.check(Arrays.copyOf(header, cut));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "proxy ",
        "PROXY \n",
        "PROXY TCP4 192.0.2.1 192.0.2.9 1 2\n",
        "PROXY TCP4 192.0.2.1 192.0.2.9 65536 2\r\n",
        "PROXY TCP4 2001:db8::1 192.0.2.9 1 2\r\n",
        "PROXY TCP4 192.0.2.010 192.0.2.9 1 2\r\n",
        "PROXY TCP4 example.net 192.0.2.9 1 2\r\n",
        "\r\n\r\n\0\r\nQUIT\n\41\21\0\0",
        "\r\n\r\n\0\r\nQUIT\n\61\21\0\0",
        "\r\n\r\n\0\r\nQUIT\n\41\21\177\177"
      })
  void refusesWhatIsMalformed(String text) {
    assertThat(ProxyHeaderFuzzer.read(Wire.bytes(text), text.length()))
        .isEqualTo(ProxyHeader.Missing.INVALID);
  }

  @Test
  void aLineWithoutAnEndIsRefusedAtTheProtocolsLimit() {
    byte[] line = Wire.bytes("PROXY " + "x".repeat(200));

    assertThat(ProxyHeaderFuzzer.read(line, 106)).isEqualTo(ProxyHeader.Missing.INCOMPLETE);
    assertThat(ProxyHeaderFuzzer.read(line, 107)).isEqualTo(ProxyHeader.Missing.INVALID);
  }

  private static InetSocketAddress client(Random random) throws UnknownHostException {
    byte[] address = new byte[random.nextBoolean() ? 4 : 16];
    random.nextBytes(address);
    return new InetSocketAddress(InetAddress.getByAddress(address), 1 + random.nextInt(65535));
  }

  private static byte[] header(Random random, InetSocketAddress client) {
    return random.nextBoolean() ? Headers.v1(client) : Headers.v2(client, random.nextInt(40));
  }
}

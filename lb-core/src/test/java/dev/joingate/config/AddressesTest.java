package dev.joingate.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressesTest {
  @ParameterizedTest
  @CsvSource({
    "' M1.Example.NET. ', m1.example.net",
    "2001:DB8:0:0:0:0:0:01, 2001:db8::1",
    "[::1], ::1",
    "::ffff:192.0.2.1, 192.0.2.1",
    "192.0.2.1, 192.0.2.1",
    "1:0:0:2:0:0:0:3, 1:0:0:2::3"
  })
  void aHostHasOneSpelling(String written, String normal) {
    assertThat(Addresses.normalHost(written)).isEqualTo(normal);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "localhost",
        "192.0.2.256",
        "192.0.2.01",
        "10.1",
        "1",
        "[192.0.2.1]",
        "1::2::3",
        "fe80::1%eth0",
        "192.0.2.1:80",
        ":",
        "::ffff:1.2.3.300",
        "1:2:3:4:5:6:7:8:9"
      })
  void namesAndOddFormsAreNotLiterals(String text) {
    assertThat(Addresses.literal(text)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"192.0.2.1, 192.0.2.1:80", "2001:db8:0::1, [2001:db8::1]:80", "::, [::]:80"})
  void onlyIpv6TakesBracketsWithAPort(String host, String text) {
    assertThat(Addresses.text(new InetSocketAddress(Addresses.literal(host).orElseThrow(), 80)))
        .isEqualTo(text);
    assertThat(Addresses.text(InetSocketAddress.createUnresolved(host, 80))).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "192.0.2.0/25, 192.0.2.127, true",
    "192.0.2.0/25, 192.0.2.128, false",
    "192.0.2.7, 192.0.2.7, true",
    "192.0.2.7, 192.0.2.6, false",
    "0.0.0.0/0, ::1, false",
    "2001:db8::/32, 2001:db8:f::1, true"
  })
  void aRangeHoldsItsAddresses(String range, String address, boolean held) {
    Network network = Hosts.network(Node.option("test", "from", range));
    assertThat(network.contains(Addresses.literal(address).orElseThrow())).isEqualTo(held);
  }
}

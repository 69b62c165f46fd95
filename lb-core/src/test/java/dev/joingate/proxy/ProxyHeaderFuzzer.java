package dev.joingate.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * What must hold of {@link ProxyHeader} for any bytes. {@code deploy/fuzz} runs it under Jazzer.
 */
public final class ProxyHeaderFuzzer {
  private ProxyHeaderFuzzer() {}

  /** Each input is also tried as the body of either version, which gets a fuzzer past the start. */
  public static void fuzzerTestOneInput(byte[] input) {
    check(input);
    check(Wire.join(Wire.bytes("PROXY "), input, Wire.bytes("\r\n")));
    if (input.length >= 2) {
      ByteBuffer header = ByteBuffer.allocate(14 + input.length).put(Headers.V2_SIGNATURE);
      header.put(input, 0, 2).putShort((short) (input.length - 2)).put(input, 2, input.length - 2);
      check(header.array());
    }
  }

  static void check(byte[] input) {
    ProxyHeader whole = read(input, input.length);
    if (whole == ProxyHeader.Missing.INCOMPLETE) {
      assertThat(input.length).isLessThan(ProxyHeader.LIMIT);
      return;
    }
    assertThat(read(Wire.join(input, Wire.bytes("\r\n")), input.length + 2))
        .as("later bytes change nothing")
        .isEqualTo(whole);
    if (whole instanceof ProxyHeader.Found found) {
      assertThat(found.length()).isBetween(15, Math.min(input.length, ProxyHeader.LIMIT));
      assertThat(read(input, found.length())).isEqualTo(found);
      assertThat(read(input, found.length() - 1)).isEqualTo(ProxyHeader.Missing.INCOMPLETE);
      assertThat(found.client()).isEqualTo(statedClient(input, found.length()));
    }
  }

  /** Reads the first {@code count} bytes from behind others that were consumed already. */
  static ProxyHeader read(byte[] input, int count) {
    ByteBuf bytes = Unpooled.wrappedBuffer(Wire.join(new byte[3], input)).setIndex(3, 3 + count);
    ProxyHeader header = ProxyHeader.of(bytes);
    assertThat(bytes.readableBytes()).isEqualTo(count);
    assertThat(bytes.refCnt()).isOne();
    return header;
  }

  /** A second opinion on a header that was accepted, straight from the protocol's layout. */
  private static @Nullable InetSocketAddress statedClient(byte[] header, int length) {
    if (header[0] == 'P') {
      String[] words = new String(header, 0, length - 2, StandardCharsets.US_ASCII).split(" ");
      return words[1].equals("UNKNOWN")
          ? null
          : new InetSocketAddress(Wire.address(words[2]), Integer.parseInt(words[4]));
    }
    if (header[12] != 0x21 || (header[13] != 0x11 && header[13] != 0x21)) {
      return null;
    }
    int size = header[13] == 0x11 ? 4 : 16;
    return new InetSocketAddress(
        Wire.address(NetUtil.bytesToIpAddress(header, 16, size)),
        Short.toUnsignedInt(ByteBuffer.wrap(header).getShort(16 + 2 * size)));
  }
}

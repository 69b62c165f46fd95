package dev.joingate.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;

/** What must hold of {@link Hello} for any bytes. {@code deploy/fuzz} runs it under Jazzer. */
public final class HelloFuzzer {
  private HelloFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    Hello whole = read(input, input.length);
    assertThat(whole == Hello.COMPLETE).as("is exactly one hello").isEqualTo(isOneHello(input));
    if (whole != Hello.OTHER) {
      int step = 1 + input.length / 64;
      for (int cut = input.length - 1; cut >= 0; cut -= step) {
        assertThat(read(input, cut)).as("its first %d bytes", cut).isEqualTo(Hello.PARTIAL);
      }
      assertThat(input.length).isLessThanOrEqualTo(Hello.LIMIT);
    }
    if (whole != Hello.PARTIAL) {
      assertThat(read(Wire.join(input, new byte[] {22}), input.length + 1)).isEqualTo(Hello.OTHER);
    }
  }

  /** Reads the first {@code count} bytes from behind others that were consumed already. */
  static Hello read(byte[] input, int count) {
    ByteBuf bytes = Unpooled.wrappedBuffer(Wire.join(new byte[3], input)).setIndex(3, 3 + count);
    Hello hello = Hello.of(bytes);
    assertThat(bytes.readableBytes()).isEqualTo(count);
    return hello;
  }

  /** A second opinion, by the plainest method: unwrap all records, then look at the message. */
  private static boolean isOneHello(byte[] input) {
    ByteBuffer records = ByteBuffer.wrap(input);
    ByteBuffer message = ByteBuffer.allocate(input.length);
    while (records.hasRemaining()) {
      if (records.remaining() < 5 || records.getShort() != 0x1603) {
        return false;
      }
      records.get();
      int size = Short.toUnsignedInt(records.getShort());
      if (size == 0 || size > records.remaining()) {
        return false;
      }
      message.put(input, records.position(), size);
      records.position(records.position() + size);
    }
    int length = message.position() - 4;
    return input.length <= Hello.LIMIT && length >= 0 && message.getInt(0) == (1 << 24 | length);
  }
}

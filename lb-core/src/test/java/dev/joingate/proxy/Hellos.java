package dev.joingate.proxy;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Random;

/** Makes the outline of ClientHellos: right in their framing, random within. */
final class Hellos {
  static final byte[] SMALL = of(new Random(1), 60, 64);
  static final byte[] EARLY_DATA = {23, 3, 3, 0, 3, 'G', 'E', 'T'};

  private Hellos() {}

  /** A message with a body of {@code length}, in records that carry {@code perRecord} bytes. */
  static byte[] of(Random random, int length, int perRecord) {
    byte[] message = new byte[4 + length];
    random.nextBytes(message);
    ByteBuffer.wrap(message).putInt(1 << 24 | length);
    ByteArrayOutputStream records = new ByteArrayOutputStream();
    for (int at = 0; at < message.length; at += perRecord) {
      int size = Math.min(perRecord, message.length - at);
      records.writeBytes(new byte[] {22, 3, 1, (byte) (size >> 8), (byte) size});
      records.write(message, at, size);
    }
    return records.toByteArray();
  }
}

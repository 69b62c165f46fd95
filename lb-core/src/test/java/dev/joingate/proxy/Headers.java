package dev.joingate.proxy;

import dev.joingate.config.Addresses;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** Makes PROXY headers. */
final class Headers {
  static final byte[] V2_SIGNATURE = Wire.bytes("\r\n\r\n\0\r\nQUIT\n");
  static final byte[] V2_LOCAL = Wire.join(V2_SIGNATURE, new byte[] {0x20, 0, 0, 0});

  private Headers() {}

  static byte[] v1(InetSocketAddress client) {
    boolean ipv6 = client.getAddress() instanceof Inet6Address;
    return Wire.bytes(
        "PROXY %s %s %s %d 6443\r\n"
            .formatted(
                ipv6 ? "TCP6" : "TCP4",
                Addresses.text(client.getAddress()),
                ipv6 ? "2001:db8::9" : "192.0.2.9",
                client.getPort()));
  }

  /** With a padding field of that many bytes, unless it is 0. */
  static byte[] v2(InetSocketAddress client, int padding) {
    byte[] source = client.getAddress().getAddress();
    int length = 2 * source.length + 4 + (padding == 0 ? 0 : 3 + padding);
    ByteBuffer header = ByteBuffer.allocate(16 + length).put(V2_SIGNATURE).put((byte) 0x21);
    header.put((byte) (source.length == 4 ? 0x11 : 0x21)).putShort((short) length);
    header.put(source).put(new byte[source.length]);
    header.putShort((short) client.getPort()).putShort((short) 6443);
    if (padding > 0) {
      header.put((byte) 4).putShort((short) padding);
    }
    return header.array();
  }
}

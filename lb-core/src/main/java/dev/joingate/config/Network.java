package dev.joingate.config;

import java.net.InetAddress;

/** A range of addresses, such as {@code 192.0.2.0/24}. */
public record Network(InetAddress base, int prefix) {
  public boolean contains(InetAddress address) {
    byte[] mine = base.getAddress();
    byte[] theirs = address.getAddress();
    if (mine.length != theirs.length) {
      return false;
    }
    for (int at = 0, bits = prefix; bits > 0; at++, bits -= 8) {
      int mask = 0xff00 >> Math.min(bits, 8) & 0xff;
      if (((mine[at] ^ theirs[at]) & mask) != 0) {
        return false;
      }
    }
    return true;
  }
}

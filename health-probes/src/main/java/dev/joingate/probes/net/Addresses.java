package dev.joingate.probes.net;

import dev.joingate.probes.Target;
import io.netty.util.NetUtil;

/** Writes addresses without names or scopes, as URLs and certificates have them. */
public final class Addresses {
  private Addresses() {}

  public static String host(Target target) {
    return NetUtil.toAddressString(target.address().getAddress());
  }

  /** Such as {@code 192.0.2.1:6443} or {@code [2001:db8::1]:6443}. */
  public static String hostAndPort(Target target) {
    return NetUtil.toSocketAddressString(host(target), target.address().getPort());
  }
}

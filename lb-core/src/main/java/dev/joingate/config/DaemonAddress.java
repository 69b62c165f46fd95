package dev.joingate.config;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;

/** Where this machine's daemon answers, and where its control socket may be, best first. */
public record DaemonAddress(InetSocketAddress adminBind, List<Path> stateDirs) {
  public DaemonAddress {
    stateDirs = List.copyOf(stateDirs);
  }
}

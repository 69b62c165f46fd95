package dev.joingate.pools;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The kernel's memory for TCP, which all of the host's sockets share. Past a threshold it slows
 * every one of them, the API's too.
 */
final class TcpMemory {
  private static final Logger LOG = LoggerFactory.getLogger(TcpMemory.class);
  private static final Pattern IN_USE = Pattern.compile("(?m)^TCP: .* mem (\\d+)");
  private static final Pattern THRESHOLD = Pattern.compile("^\\d+\\s+(\\d+)");

  private TcpMemory() {}

  /** False where the threshold cannot be read, as in a network namespace of its own. */
  static boolean isShort() {
    try {
      return isShort(read("/proc/sys/net/ipv4/tcp_mem"), read("/proc/net/sockstat"));
    } catch (IOException e) {
      LOG.trace("the kernel's memory for TCP is not known", e);
      return false;
    }
  }

  /** From half the threshold on, since much can be added between two looks. */
  static boolean isShort(String limits, String usage) {
    Matcher threshold = THRESHOLD.matcher(limits);
    Matcher inUse = IN_USE.matcher(usage);
    return threshold.find()
        && inUse.find()
        && Long.parseLong(inUse.group(1)) * 2 > Long.parseLong(threshold.group(1));
  }

  /** A sysctl answers only a first read, which must therefore be a large one. */
  private static String read(String file) throws IOException {
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      return new String(in.readNBytes(4096), UTF_8);
    }
  }
}

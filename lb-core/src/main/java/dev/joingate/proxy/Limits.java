package dev.joingate.proxy;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts connections against the limits. The relay stops short of the descriptor limit, so that the
 * probes and the admin port can always open a socket. Safe for any thread.
 */
final class Limits {
  private static final Logger LOG = LoggerFactory.getLogger(Limits.class);
  private static final Pattern OPEN_FILES = Pattern.compile("Max open files\\s+(\\d{1,18})");
  private static final int RESERVE = 160;
  private static final int RESERVE_PER_SERVER = 4;

  private final AtomicInteger connections = new AtomicInteger();
  private final AtomicInteger descriptors = new AtomicInteger();
  private final Map<InetAddress, Integer> bySource = new ConcurrentHashMap<>();
  private final long processLimit;
  private volatile long descriptorLimit;
  private volatile int servers;
  private volatile long usableDescriptors;

  Limits(long descriptorLimit) {
    processLimit = descriptorLimit;
    this.descriptorLimit = descriptorLimit;
    reserveFor(0);
  }

  static long ofThisProcess() {
    try {
      Matcher line = OPEN_FILES.matcher(Files.readString(Path.of("/proc/self/limits")));
      return line.find() ? Long.parseLong(line.group(1)) : Long.MAX_VALUE;
    } catch (IOException e) {
      LOG.warn("cannot read the descriptor limit; only limits.connections applies");
      return Long.MAX_VALUE;
    }
  }

  /** Takes as many of the other's descriptors as these connections need, up to half. */
  void takeShareOf(Limits other, long connections) {
    long share = Math.min(processLimit / 2, connections == 0 ? 0 : connections * 3 + 2048);
    descriptorLimit = share;
    other.descriptorLimit = processLimit - share;
    reserveFor(servers);
    other.reserveFor(other.servers);
  }

  synchronized void reserveFor(int servers) {
    this.servers = servers;
    long reserve = RESERVE + (long) RESERVE_PER_SERVER * servers;
    usableDescriptors = descriptorLimit - Math.min(reserve, descriptorLimit * 3 / 4);
  }

  /** How many connections the descriptors allow. */
  long capacity() {
    return usableDescriptors / 2;
  }

  int connections() {
    return connections.get();
  }

  /** Takes room for a client and its server, or says why there is none. */
  @Nullable Refusal enter(int most) {
    Refusal refusal = null;
    boolean full = connections.incrementAndGet() > most;
    if (descriptors.addAndGet(2) > usableDescriptors || full) {
      refusal = full ? Refusal.CONNECTION_LIMIT : Refusal.DESCRIPTOR_LIMIT;
      leave();
    }
    return refusal;
  }

  /** For a connection that is handed over: lower limits than before cut nobody off. */
  void enterRegardless() {
    connections.incrementAndGet();
    descriptors.addAndGet(2);
  }

  void borrowRegardless() {
    descriptors.incrementAndGet();
  }

  void leave() {
    connections.decrementAndGet();
    descriptors.addAndGet(-2);
  }

  /** Takes a descriptor for a second server on one connection. */
  boolean borrow() {
    if (descriptors.incrementAndGet() > usableDescriptors) {
      giveBack();
      return false;
    }
    return true;
  }

  void giveBack() {
    descriptors.decrementAndGet();
  }

  boolean enterSource(InetAddress source, int most) {
    if (bySource.merge(source, 1, Integer::sum) > most) {
      leaveSource(source);
      return false;
    }
    return true;
  }

  void leaveSource(InetAddress source) {
    bySource.computeIfPresent(source, (address, count) -> count == 1 ? null : count - 1);
  }
}

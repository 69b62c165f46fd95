package dev.joingate.soak;

import dev.joingate.fixture.programs.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What an idle joingate holds.
 *
 * @param pooled the threads of pools that grow and shrink with the work; not among the threads
 * @param heapKib the objects that survive a full collection
 * @param residentKib all its memory, so also buffers outside the heap and compiled code
 */
record Footprint(long descriptors, long threads, long pooled, long heapKib, long residentKib) {
  /** OkHttp renames a pooled thread for as long as it runs a task. */
  private static final Pattern POOLED = Pattern.compile("probe-http|background|OkHttp");

  /** One for each of the ten HTTP probes, and as many again for reloads and rotations. */
  private static final long MOST_POOLED = 20;

  private static final long HEAP_ALLOWANCE_KIB = 1024;
  private static final double RESIDENT_ALLOWANCE = 1.10;

  /** Takes the fewest descriptors in 3 s, since a probe or a check of a file may be under way. */
  static Footprint of(long pid) throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String histogram = Outcome.of(jcmd, Long.toString(pid), "GC.class_histogram").orThrow().out();
    Path proc = Path.of("/proc", Long.toString(pid));
    long descriptors = Long.MAX_VALUE;

    for (int i = 0; i < 15; i++) {
      descriptors = Math.min(descriptors, entries(proc.resolve("fd")));

      LockSupport.parkNanos(200_000_000);
    }
    List<String> threads = threadNames(proc);
    long pooled = threads.stream().filter(POOLED.asPredicate()).count();
    return new Footprint(
        descriptors,
        threads.size() - pooled,
        pooled,
        number(histogram, "Total\\s+\\d+\\s+(\\d+)") / 1024,
        number(Files.readString(proc.resolve("status")), "VmRSS:\\s+(\\d+)"));
  }

  /** The names of what has grown by more than is allowed. */
  List<String> grownSince(Footprint before) {
    List<String> grown = new ArrayList<>();
    if (descriptors > before.descriptors) {
      grown.add("descriptors");
    }
    if (threads > before.threads || pooled > MOST_POOLED) {
      grown.add("threads");
    }
    if (heapKib > before.heapKib + HEAP_ALLOWANCE_KIB) {
      grown.add("live heap");
    }
    if (residentKib > before.residentKib * RESIDENT_ALLOWANCE) {
      grown.add("resident memory");
    }
    return grown;
  }

  @Override
  public String toString() {
    return "%d descriptors, %d threads and %d pooled, %.2f MiB of live heap, %.1f MiB resident"
        .formatted(descriptors, threads, pooled, heapKib / 1024.0, residentKib / 1024.0);
  }

  private static List<String> threadNames(Path proc) throws IOException {
    List<String> names = new ArrayList<>();
    try (Stream<Path> tasks = Files.list(proc.resolve("task"))) {
      for (Path task : tasks.toList()) {
        try {
          names.add(Files.readString(task.resolve("comm")));
        } catch (IOException ended) {
          // Since it was listed.
        }
      }
    }
    return names;
  }

  private static long entries(Path dir) throws IOException {
    try (Stream<Path> entries = Files.list(dir)) {
      return entries.count();
    }
  }

  private static long number(String text, String pattern) {
    Matcher matcher = Pattern.compile(pattern).matcher(text);
    if (!matcher.find()) {
      throw new IllegalStateException("no %s in: %s".formatted(pattern, text));
    }
    return Long.parseLong(matcher.group(1));
  }
}

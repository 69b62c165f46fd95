package dev.joingate.config.importer;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time, as the old balancers and joingate spell them. */
final class Spans {
  private static final Pattern PART = Pattern.compile("([0-9]{1,10}+)(us|ms|[smhdwMy]|$) *+");
  private static final int MAX_LENGTH = 64;
  private static final Map<String, Duration> UNITS =
      Map.of(
          "us", Duration.ofNanos(1000),
          "ms", Duration.ofMillis(1),
          "s", Duration.ofSeconds(1),
          "m", Duration.ofMinutes(1),
          "h", Duration.ofHours(1),
          "d", Duration.ofDays(1),
          "w", Duration.ofDays(7),
          "M", Duration.ofDays(30),
          "y", Duration.ofDays(365));

  private Spans() {}

  /** A bare number is milliseconds. */
  static Optional<Duration> haproxy(String text) {
    return read(text, "ms");
  }

  /** A bare number is seconds, and parts add up, as in {@code 1h30m}. */
  static Optional<Duration> nginx(String text) {
    return read(text, "s");
  }

  /** In the largest unit that loses nothing but a fraction of a millisecond. */
  static String text(Duration span) {
    for (String name : List.of("d", "h", "m", "s")) {
      long millis = unit(name).toMillis();
      if (span.toMillis() % millis == 0) {
        return span.toMillis() / millis + name;
      }
    }
    return span.toMillis() + "ms";
  }

  private static Optional<Duration> read(String text, String bareUnit) {
    if (text.isEmpty() || text.length() > MAX_LENGTH) {
      return Optional.empty();
    }
    Duration sum = Duration.ZERO;
    Matcher part = PART.matcher(text);
    for (int at = 0; at < text.length(); at = part.end()) {
      if (!part.region(at, text.length()).lookingAt()) {
        return Optional.empty();
      }
      Duration unit = unit(part.group(2).isEmpty() ? bareUnit : part.group(2));
      sum = sum.plus(unit.multipliedBy(Long.parseLong(part.group(1))));
    }
    return Optional.of(sum);
  }

  private static Duration unit(String name) {
    return Objects.requireNonNull(UNITS.get(name));
  }
}

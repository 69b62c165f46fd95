package dev.joingate.cli;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueFactory;
import java.time.Duration;
import java.util.Locale;
import picocli.CommandLine;

/** Reads a duration on the command line as the configuration file would. */
final class Durations {
  private static final Duration LONGEST = Duration.ofDays(365);

  private Durations() {}

  /** A bare number is seconds, as in {@code sleep} and {@code timeout}. */
  static Duration parse(String text) {
    String spelled = text.strip().toLowerCase(Locale.ROOT);
    try {
      Duration duration =
          ConfigValueFactory.fromAnyRef(spelled.matches("[\\d.]+") ? spelled + "s" : spelled)
              .atKey("value")
              .getDuration("value");
      if (duration.isNegative() || duration.compareTo(LONGEST) > 0) {
        throw mistake(text);
      }
      return duration;
    } catch (ConfigException | ArithmeticException e) {
      throw mistake(text);
    }
  }

  private static CommandLine.TypeConversionException mistake(String text) {
    return new CommandLine.TypeConversionException(
        "'" + text + "' is not a duration; write it as 500ms, 30s or 5m");
  }
}

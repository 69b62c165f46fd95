package dev.joingate.config.importer;

import java.util.Locale;

/**
 * Something that the operator should know. It quotes names and addresses from the file and nothing
 * else, since any other word may be a password.
 *
 * @param line 0 for the file as a whole
 */
public record Note(int line, Kind kind, String text) {
  /** How much it matters. */
  public enum Kind {
    /** Not carried over, and it was a hazard or clients will notice its absence. */
    UNSAFE,
    /** The file does not say, so the result holds a guess. */
    ASSUMED,
    /** Not carried over. */
    SKIPPED;

    public String id() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Note unsafe(int line, String text) {
    return new Note(line, Kind.UNSAFE, text);
  }

  static Note assumed(int line, String text) {
    return new Note(line, Kind.ASSUMED, text);
  }

  static Note skipped(int line, String text) {
    return new Note(line, Kind.SKIPPED, text);
  }
}

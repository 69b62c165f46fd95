package dev.joingate.probes;

/** Makes text from a server safe to log, store and print. */
public final class Text {
  private static final int LIMIT = 300;

  private Text() {}

  /** One bounded line, with nothing that could forge a log line or steer a terminal. */
  public static String printable(String text) {
    return printable(text, LIMIT);
  }

  /** As {@link #printable(String)}, cut to at most {@code limit} characters. */
  public static String printable(String text, int limit) {
    StringBuilder safe = new StringBuilder();
    for (int at = 0; at < text.length() && safe.length() <= limit; ) {
      int point = text.codePointAt(at);
      at += Character.charCount(point);
      safe.appendCodePoint(Character.isWhitespace(point) ? ' ' : isHidden(point) ? '?' : point);
    }
    if (safe.length() > limit) {
      int end = limit - 3;
      safe.setLength(Character.isHighSurrogate(safe.charAt(end - 1)) ? end - 1 : end);
      safe.append("...");
    }
    return safe.toString().strip();
  }

  private static boolean isHidden(int point) {
    int type = Character.getType(point);
    return type == Character.CONTROL || type == Character.FORMAT || type == Character.SURROGATE;
  }
}

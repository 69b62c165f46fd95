package dev.joingate.config;

/** The configuration's own rules for single words, for text that comes from elsewhere. */
public final class Spelling {
  private Spelling() {}

  /** Whether {@code servers} would take this as a host. */
  public static boolean isServerHost(String host) {
    try {
      return Hosts.server(Node.option("", "address", host)).port() == null;
    } catch (BadConfiguration e) {
      return false;
    }
  }

  /** The value of {@code --distribution}. */
  public static Distribution distribution(String name) {
    return Values.choice(
        Node.option("--distribution", "distribution", name),
        Distribution.values(),
        Distribution::id);
  }

  public static boolean looksSecret(String text) {
    return Words.looksSecret(text);
  }

  /** The text as a message may show it: short, printable and no secret. */
  public static String quoted(String text) {
    return Words.quoted(text);
  }
}

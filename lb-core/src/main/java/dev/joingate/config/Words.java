package dev.joingate.config;

import dev.joingate.probes.Text;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Compares and quotes what users wrote. */
final class Words {
  private static final Pattern SECRET =
      Pattern.compile(
          "K10[0-9a-f]{8}|::(?:server|node):|-----BEGIN|[A-Za-z0-9+=]{32}|:[^\\s:@]{1,200}@|\\b[a-z0-9]{6}\\.(?=[a-z]{0,15}[0-9])[a-z0-9]{16}(?![\\w.-])");

  private Words() {}

  /** Without the spaces, visible or not, that pasting leaves at the ends. */
  static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isBlank(text.charAt(start))) {
      start++;
    }
    while (end > start && isBlank(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  static String normal(String text) {
    return trim(text).toLowerCase(Locale.ROOT);
  }

  static boolean isBlank(char c) {
    return Character.isWhitespace(c)
        || Character.isSpaceChar(c)
        || Character.getType(c) == Character.FORMAT;
  }

  static boolean looksSecret(String text) {
    return SECRET.matcher(text).find();
  }

  /** The text as a message may show it. */
  static String shown(String text) {
    return looksSecret(text) ? "(not shown: it may be a secret)" : Text.printable(text, 120);
  }

  static String quoted(String text) {
    return looksSecret(text) ? shown(text) : '"' + shown(text) + '"';
  }

  /** The candidate that the word is most likely a misspelling of. */
  static Optional<String> nearest(String word, Collection<String> candidates) {
    String typed = normal(word);
    if (typed.length() > 64) {
      return Optional.empty();
    }
    return candidates.stream()
        .filter(
            known ->
                distance(typed, known) <= Math.max(1, known.length() / 3)
                    || (typed.length() > 3 && known.startsWith(typed))
                    || typed.startsWith(known))
        .min(
            Comparator.comparingInt((String known) -> distance(typed, known))
                .thenComparing(known -> known));
  }

  /** Edits between two words, where swapping neighbours is one. */
  private static int distance(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}

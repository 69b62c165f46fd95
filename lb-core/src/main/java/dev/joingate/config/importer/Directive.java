package dev.joingate.config.importer;

import java.util.List;
import java.util.Locale;

/**
 * A statement in either syntax.
 *
 * @param block what an nginx block or an HAProxy section holds
 */
record Directive(int line, List<String> words, List<Directive> block) {
  /** A word as written, or nothing past the end. */
  String word(int at) {
    return at < words.size() ? words.get(at) : "";
  }

  String keyword() {
    return word(0).toLowerCase(Locale.ROOT);
  }

  List<String> from(int at) {
    return words.subList(Math.min(at, words.size()), words.size());
  }

  List<Directive> all(String keyword) {
    return block.stream().filter(inner -> inner.keyword().equals(keyword)).toList();
  }
}

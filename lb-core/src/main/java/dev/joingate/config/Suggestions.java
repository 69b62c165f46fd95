package dev.joingate.config;

import com.typesafe.config.ConfigObject;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What a user probably meant by an unknown key. */
final class Suggestions {
  private Suggestions() {}

  static String forKey(String parent, String key, Set<String> known) {
    String prefix = parent.isEmpty() ? "" : parent + ".";
    return Words.nearest(key, known)
        .map(near -> prefix + near)
        .or(() -> elsewhere("", Defaults.ROOT, key).findFirst())
        .map(path -> "Did you mean " + path + "?")
        .orElse(
            "Remove it. The settings here are " + String.join(", ", new TreeSet<>(known)) + ".");
  }

  /** Settings that have this key, or this whole path with other punctuation, at another level. */
  private static Stream<String> elsewhere(String prefix, ConfigObject block, String key) {
    String wanted = letters(key);
    return block.entrySet().stream()
        .sorted(Map.Entry.comparingByKey())
        .flatMap(
            entry -> {
              String path = prefix + entry.getKey();
              if (letters(entry.getKey()).equals(wanted) || letters(path).equals(wanted)) {
                return Stream.of(path);
              }
              return entry.getValue() instanceof ConfigObject inner
                  ? elsewhere(path + ".", inner, key)
                  : Stream.empty();
            });
  }

  private static String letters(String key) {
    return Words.normal(key).replaceAll("[._-]", "");
  }
}

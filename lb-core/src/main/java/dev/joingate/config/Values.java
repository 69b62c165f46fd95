package dev.joingate.config;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueFactory;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Reads a setting as a number, duration, switch, choice or path. */
final class Values {
  private Values() {}

  static int integer(Node node, int min, int max) {
    String text = node.text();
    if (!text.matches("[0-9]{1,9}")
        || Integer.parseInt(text) < min
        || Integer.parseInt(text) > max) {
      throw node.invalid(
          "is not a whole number from " + min + " to " + max,
          "Give one in that range, in digits alone.");
    }
    return Integer.parseInt(text);
  }

  static int port(Node node) {
    return integer(node, 1, 65_535);
  }

  /** A duration from {@code min} to {@code max}, which are written as users write them. */
  static Duration duration(Node node, String min, String max) {
    String text = Words.normal(node.text());
    if (text.matches("[0-9.]+")) {
      throw node.invalid("has no unit", "Add ms, s, m or h, as in " + Words.shown(text) + "s.");
    }
    Duration duration;
    try {
      duration = parse(text);
    } catch (ConfigException e) {
      throw node.invalid(
          "is not a duration", "Write a number and one unit, as in 500ms, 5s or 2m.");
    }
    if (text.startsWith("nan")
        || duration.compareTo(parse(min)) < 0
        || duration.compareTo(parse(max)) > 0) {
      throw node.invalid("is out of range", "Give a duration from " + min + " to " + max + ".");
    }
    return duration;
  }

  static boolean flag(Node node) {
    return switch (Words.normal(node.text())) {
      case "true", "on", "yes" -> true;
      case "false", "off", "no" -> false;
      default -> throw node.invalid("is neither true nor false", "Write true or false.");
    };
  }

  static String choice(Node node, String... choices) {
    return choice(node, choices, choice -> choice);
  }

  static <T> T choice(Node node, T[] choices, Function<T, String> id) {
    String text = Words.normal(node.text());
    for (T choice : choices) {
      if (id.apply(choice).equals(text)) {
        return choice;
      }
    }
    List<String> ids = Arrays.stream(choices).map(id).toList();
    String guess = Words.nearest(text, ids).map(near -> "Did you mean " + near + "? ").orElse("");
    throw node.invalid("is not known", guess + "Write one of " + String.join(", ", ids) + ".");
  }

  static Path path(Node node) {
    String text = node.text();
    if (text.isEmpty()) {
      throw node.invalid("is empty", "Give a path, or remove the setting.");
    }
    if (text.startsWith("~/") || text.equals("~")) {
      throw node.invalid(
          "starts with ~, which only a shell expands",
          "Write the whole path, or ${HOME}\"/rest\".");
    }
    if (text.contains("${")) {
      throw node.invalid(
          "has a substitution inside quotes", "Put it outside them, as in ${DIR}\"/ca.crt\".");
    }
    // Later errors print the path, so a pasted secret must stop here.
    if (text.contains("\n")
        || text.length() > 4096
        || (Words.looksSecret(text) && !text.matches("\\.{0,2}/.*|.*\\.(?:crt|key|pem)"))) {
      throw node.problem(
          "holds what looks like a secret, not a path",
          "Put it in a file, and give the file's path, starting with / or ./ here.");
    }
    try {
      return node.place().resolve(Path.of(text));
    } catch (InvalidPathException e) {
      throw node.invalid(
          "is not a path on this system",
          "Remove the unusual characters, or run in a UTF-8 locale.");
    }
  }

  private static Duration parse(String text) {
    return ConfigValueFactory.fromAnyRef(text).atKey("it").getDuration("it");
  }
}

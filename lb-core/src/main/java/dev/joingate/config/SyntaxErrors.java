package dev.joingate.config;

import com.typesafe.config.ConfigException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewords the parser's errors. Its own messages quote the text, which may be a secret. */
final class SyntaxErrors {
  private static final Pattern NAME = Pattern.compile("\\$\\{\\??([\\w.-]+)\\}");
  private static final Pattern RESERVED = Pattern.compile("Reserved character '(.)'");

  private SyntaxErrors() {}

  static BadConfiguration explain(ConfigException error, Origin origin) {
    String message = String.valueOf(error.getMessage());
    if (error instanceof ConfigException.UnresolvedSubstitution) {
      Matcher name = NAME.matcher(message);
      String what = name.find() ? "${" + Words.shown(name.group(1)) + "}" : "a substitution";
      return message.contains("cycle")
          ? new BadConfiguration(origin, what + " depends on itself", "Write the value out.")
          : new BadConfiguration(
              origin,
              what + " is not set",
              "Set that environment variable, or write ${?NAME} if it is optional.");
    }
    Matcher reserved = RESERVED.matcher(message);
    if (reserved.find()) {
      return new BadConfiguration(
          origin,
          "the character " + reserved.group(1) + " needs quotes",
          "Put the value in double quotes.");
    }
    if (message.contains("has type LIST")) {
      return new BadConfiguration(
          origin, "the file is a list, not settings", "Write servers = [...].");
    }
    if (error instanceof ConfigException.WrongType) {
      return new BadConfiguration(
          origin,
          "a list or block is joined to another kind of value",
          "Write one setting on each line, and commas between a list's items.");
    }
    if (message.contains("may not be followed by token")) {
      return new BadConfiguration(
          origin,
          "a key has no value, here or just above",
          "Write key = value, and lists as [a, b]. Comments start with #.");
    }
    if (message.contains("end of file")) {
      return new BadConfiguration(
          origin,
          "the file ends in the middle of a setting",
          "Give each key a value, and close each { and [.");
    }
    if (message.contains("unbalanced close brace")) {
      return new BadConfiguration(origin, "a } closes nothing", "Remove it, or add its {.");
    }
    if (message.contains("backslash")) {
      return new BadConfiguration(
          origin, "a string holds a stray backslash", "Use / in paths, or write \\\\.");
    }
    return new BadConfiguration(
        origin,
        "this is not valid HOCON",
        "Write one key = value on each line, close each { and [, and put text with punctuation in"
            + " double quotes.");
  }
}

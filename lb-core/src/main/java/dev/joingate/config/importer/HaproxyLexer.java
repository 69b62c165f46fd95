package dev.joingate.config.importer;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Cuts an haproxy.cfg into sections of directives, with HAProxy's quotes and escapes. */
final class HaproxyLexer {
  static final String UNNAMED = "unnamed";

  private static final Set<String> SECTIONS =
      Set.of(
          "global",
          "defaults",
          "frontend",
          "backend",
          "listen",
          "userlist",
          "peers",
          "resolvers",
          "mailers",
          "program",
          "http-errors",
          "ring",
          "cache",
          "fcgi-app",
          "log-forward",
          "crt-store",
          "traces",
          "acme");

  private HaproxyLexer() {}

  /** Lines above the first section, as in a fragment, form a {@code listen} section. */
  static List<Directive> sections(Source source) {
    List<Directive> sections = new ArrayList<>();
    String[] lines = source.text().split("\n", -1);
    for (int at = 0; at < lines.length; at++) {
      Directive directive = new Directive(at + 1, words(lines[at]), new ArrayList<>());
      if (directive.words().isEmpty()) {
        continue;
      }
      if (SECTIONS.contains(directive.keyword())) {
        sections.add(directive);
        continue;
      }
      if (sections.isEmpty()) {
        sections.add(new Directive(at + 1, List.of("listen", UNNAMED), new ArrayList<>()));
      }
      sections.get(sections.size() - 1).block().add(directive);
    }
    return sections;
  }

  private static List<String> words(String line) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    char quote = 0;
    for (int at = start(line); at < line.length(); at++) {
      char c = line.charAt(at);
      if (c == '\\' && quote != '\'' && at + 1 < line.length()) {
        char next = line.charAt(++at);
        word.append(" #\\'\"$".indexOf(next) < 0 ? "\\" : "").append(next);
      } else if (quote != 0 && c == quote) {
        quote = 0;
      } else if (quote != 0) {
        word.append(c);
      } else if (c == '"' || c == '\'') {
        quote = c;
      } else if (c == '#') {
        break;
      } else if (c == ' ') {
        take(word, words);
      } else {
        word.append(c);
      }
    }
    take(word, words);
    return words;
  }

  /** Pasting leaves quote marks, bullets and mangled spaces in front of a keyword. */
  private static int start(String line) {
    int at = 0;
    while (at < line.length() && (" `>|".indexOf(line.charAt(at)) >= 0 || line.charAt(at) > '~')) {
      at++;
    }
    return at;
  }

  private static void take(StringBuilder word, List<String> words) {
    if (!word.isEmpty()) {
      words.add(word.toString());
      word.setLength(0);
    }
  }
}

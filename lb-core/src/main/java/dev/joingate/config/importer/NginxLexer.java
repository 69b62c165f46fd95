package dev.joingate.config.importer;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/** Cuts an nginx file into directives and blocks. */
final class NginxLexer {
  private static final int MAX_DEPTH = 32;
  private static final String WHOLE = "Give the whole file; `nginx -t` checks it.";

  /** At the start of a line these begin a directive, so that a lost semicolon loses no server. */
  private static final Set<String> OPENERS =
      Set.of("stream", "http", "events", "upstream", "server", "listen", "proxy_pass");

  private final Source source;
  private final String text;
  private final Deque<Directive> open = new ArrayDeque<>();
  private List<String> words = new ArrayList<>();
  private int at;
  private int line = 1;
  private int firstLine;
  private int lastLine;

  private NginxLexer(Source source) {
    this.source = source;
    this.text = source.text();
  }

  /** The file as one block. */
  static Directive parse(Source source) {
    return new NginxLexer(source).parse();
  }

  private Directive parse() {
    open.push(new Directive(0, List.of(), new ArrayList<>()));
    while (at < text.length()) {
      char c = text.charAt(at);
      if (c == '#') {
        int end = text.indexOf('\n', at);
        at = end < 0 ? text.length() : end;
      } else if (" \n;{}".indexOf(c) >= 0) {
        punctuation(next());
      } else {
        word();
      }
    }
    endDirective();
    if (open.size() > 1) {
      throw source.problem(
          open.element().line(), "the block that opens here is never closed", WHOLE);
    }
    return open.element();
  }

  private void punctuation(char c) {
    if (c == ';') {
      endDirective();
    } else if (c == '{') {
      if (open.size() > MAX_DEPTH) {
        throw source.problem(line, "blocks are nested more than " + MAX_DEPTH + " deep", WHOLE);
      }
      open.push(add());
    } else if (c == '}') {
      endDirective();
      if (open.size() == 1) {
        throw source.problem(line, "this } closes no block", WHOLE);
      }
      open.pop();
    }
  }

  private void word() {
    int start = line;
    char first = text.charAt(at);
    String word = first == '"' || first == '\'' ? quoted(next()) : bare();
    if (start > lastLine && OPENERS.contains(word)) {
      endDirective();
    }
    if (words.isEmpty()) {
      firstLine = start;
    }
    words.add(word);
    lastLine = line;
  }

  private String quoted(char quote) {
    int start = line;
    StringBuilder word = new StringBuilder();
    while (at < text.length()) {
      char c = next();
      if (c == quote) {
        return word.toString();
      }
      word.append(c == '\\' && at < text.length() ? next() : c);
    }
    throw source.problem(start, "the quote that opens here is never closed", WHOLE);
  }

  private String bare() {
    int start = at;
    boolean variable = false;
    while (at < text.length()) {
      char c = text.charAt(at);
      if (c == '{' && at > start && text.charAt(at - 1) == '$') {
        variable = true;
      } else if (c == '}' && variable) {
        variable = false;
      } else if (" \n;{".indexOf(c) >= 0) {
        break;
      } else if (c == '\\' && at + 1 < text.length()) {
        next();
      }
      next();
    }
    return text.substring(start, at);
  }

  private char next() {
    char c = text.charAt(at++);
    line += c == '\n' ? 1 : 0;
    return c;
  }

  private void endDirective() {
    if (!words.isEmpty()) {
      add();
    }
  }

  private Directive add() {
    Directive directive =
        new Directive(words.isEmpty() ? line : firstLine, words, new ArrayList<>());
    open.element().block().add(directive);
    words = new ArrayList<>();
    return directive;
  }
}

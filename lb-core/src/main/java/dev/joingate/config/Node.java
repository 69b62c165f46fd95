package dev.joingate.config;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import com.typesafe.config.ConfigValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One setting: the user's value or else the default, and where it was written. */
final class Node {
  private final @Nullable Document document;
  private final String path;
  private final @Nullable ConfigValue given;
  private final @Nullable ConfigValue written;
  private final @Nullable ConfigValue fallback;
  private final Place place;

  /**
   * @param written the value before substitution, which knows the line that used a variable
   * @param place for a value that is not given, that of the nearest enclosing one
   */
  private Node(
      @Nullable Document document,
      String path,
      @Nullable ConfigValue given,
      @Nullable ConfigValue written,
      @Nullable ConfigValue fallback,
      Place place) {
    this.document = document;
    this.path = path;
    this.given = present(given);
    this.written = written;
    this.fallback = present(fallback);
    this.place = place;
  }

  static Node root(Document document, ConfigObject resolved, ConfigObject written, Place place) {
    return new Node(document, "", resolved, written, Defaults.ROOT, place);
  }

  /** The top of a configuration with no file. */
  static Node empty() {
    return new Node(
        null, "", null, null, Defaults.ROOT, new Place(new Origin("the command line"), null));
  }

  /** A setting given by a command-line option. */
  static Node option(String option, String path, Object value) {
    return new Node(
        null,
        path,
        ConfigValueFactory.fromAnyRef(value),
        null,
        null,
        new Place(new Origin(option), null));
  }

  String path() {
    return path;
  }

  Place place() {
    return place;
  }

  Origin origin() {
    return given == null ? Origin.DEFAULT : place.origin();
  }

  boolean isGiven() {
    return given != null;
  }

  boolean isBlock() {
    return value() instanceof ConfigObject;
  }

  Node get(String key) {
    return get(key, key);
  }

  private Node get(String key, String name) {
    if (given != null && !(given instanceof ConfigObject)) {
      throw notBlock();
    }
    return child(name, member(given, key), member(written, key), member(fallback, name));
  }

  /** A block that the user names, with the defaults that all of its kind have. */
  Node withDefaults(ConfigObject defaults) {
    return new Node(document, path, given, written, defaults, place);
  }

  /** A block whose keys the user names, by lower-case name. */
  Map<String, Node> named() {
    Map<String, Node> named = new TreeMap<>();
    for (String key : givenKeys()) {
      Node node = get(key, Words.normal(key));
      if (node.isGiven() && named.put(Words.normal(key), node) != null) {
        throw node.problem("is written in two ways", "Keep one, in lower case.");
      }
    }
    return named;
  }

  /** A list's items. Commas in a string part items too, as they do in an option. */
  List<Node> list() {
    List<Node> items = new ArrayList<>();
    ConfigValue value = value();
    if (value instanceof ConfigList list) {
      for (int at = 0; at < list.size(); at++) {
        ConfigValue before =
            written instanceof ConfigList all && all.size() == list.size() ? all.get(at) : null;
        child(Integer.toString(items.size()), list.get(at), before, null).addTo(items, path);
      }
    } else if (value == null || value.valueType() != ConfigValueType.STRING) {
      throw invalid("is not a list", "Write it as " + path + " = [a, b].");
    } else if (text().matches("(?s)-\\s.*")) {
      throw problem("is " + OtherFormats.YAML, "Write it as " + path + " = [\"a\", \"b\"].");
    } else if (!text().isEmpty()) {
      addTo(items, path);
    }
    return items;
  }

  /** Adds this value, or its parts, as the next items of the list at {@code list}. */
  private void addTo(List<Node> items, String list) {
    // A part of a secret would no longer be recognized, and so be shown.
    ConfigValue value = value();
    boolean parted =
        value != null
            && value.valueType() == ConfigValueType.STRING
            && text().contains(",")
            && !Words.looksSecret(text());
    List<@Nullable ConfigValue> parts = new ArrayList<>();
    if (parted) {
      Arrays.stream(text().split(",", -1))
          .filter(part -> !Words.trim(part).isEmpty())
          .forEach(part -> parts.add(ConfigValueFactory.fromAnyRef(part)));
    } else {
      parts.add(value);
    }
    for (ConfigValue part : parts) {
      items.add(new Node(document, list + "." + items.size(), part, written, null, place));
    }
  }

  /** A single value, trimmed. Numbers keep their spelling. */
  String text() {
    ConfigValue value = value();
    if (value == null) {
      throw problem("has no value", "Give it one.");
    }
    if (value instanceof ConfigObject || value instanceof ConfigList) {
      throw invalid("is not a single value", "Write it without brackets or braces.");
    }
    return Words.trim(value.atKey("it").getString("it"));
  }

  /** Refuses keys that the defaults do not have. */
  Node checked() {
    return allowing(fallback instanceof ConfigObject known ? known.keySet() : Set.of(), Set.of());
  }

  /** Refuses keys that are neither {@code known} nor {@code tolerated}. */
  Node allowing(Set<String> known, Set<String> tolerated) {
    for (String key : givenKeys()) {
      if (!known.contains(key) && !tolerated.contains(key)) {
        Node unknown = get(key);
        throw Optional.ofNullable(document)
            .flatMap(whole -> whole.otherFormat(unknown.place()))
            .orElse(unknown.problem("is not a setting", Suggestions.forKey(path, key, known)));
      }
    }
    return this;
  }

  /** An error that shows the value. */
  BadConfiguration invalid(String what, String fix) {
    ConfigValue value = value();
    String shown =
        value == null
            ? "null"
            : value instanceof ConfigObject
                ? "{...}"
                : value instanceof ConfigList list
                    ? (list.isEmpty() ? "[]" : "[...]")
                    : Words.quoted(text());
    return problem("= " + shown + " " + what, fix);
  }

  /** An error that does not show the value. */
  BadConfiguration problem(String what, String fix) {
    return new BadConfiguration(place.origin(), Words.shown(path) + " " + what, fix);
  }

  private Set<String> givenKeys() {
    if (given != null && !(given instanceof ConfigObject)) {
      throw notBlock();
    }
    return given instanceof ConfigObject block ? new TreeSet<>(block.keySet()) : Set.of();
  }

  private BadConfiguration notBlock() {
    String keys =
        fallback instanceof ConfigObject known
            ? ", with " + String.join(", ", new TreeSet<>(known.keySet()))
            : "";
    String fix = "Write " + Words.shown(path) + " { key = value }" + keys + ".";
    return path.startsWith("credentials")
        ? problem("is not a block", fix)
        : invalid("is not a block", fix);
  }

  private Node child(
      String name,
      @Nullable ConfigValue value,
      @Nullable ConfigValue before,
      @Nullable ConfigValue otherwise) {
    ConfigValue source = before != null ? before : value;
    Place at =
        document == null || source == null ? place : document.place(source.origin()).orElse(place);
    return new Node(
        document, path.isEmpty() ? name : path + "." + name, value, before, otherwise, at);
  }

  private @Nullable ConfigValue value() {
    return given != null ? given : fallback;
  }

  private static @Nullable ConfigValue member(@Nullable ConfigValue parent, String key) {
    try {
      return parent instanceof ConfigObject block ? block.get(key) : null;
    } catch (ConfigException.NotResolved e) {
      return null;
    }
  }

  private static @Nullable ConfigValue present(@Nullable ConfigValue value) {
    return value == null || value.valueType() == ConfigValueType.NULL ? null : value;
  }
}

package dev.joingate.config.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joingate.config.Addresses;
import dev.joingate.config.BadConfiguration;
import dev.joingate.config.Machine;
import dev.joingate.config.Settings;
import dev.joingate.config.SettingsLoader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** A file's conversion, which has been loaded as a configuration. */
record Imported(Importer.Result result, Settings settings) {
  static final Choices NONE = new Choices(null, null, null, null, false);
  static final Choices POOLS = new Choices(null, null, null, null, false, true);
  static final Machine BARE = new Machine(Path.of("/nonexistent"), Map.of(), "lb");

  static Imported of(String text) {
    return of(text, NONE);
  }

  static Imported of(String text, Choices choices) {
    Importer.Result result = Importer.convert(new Source("old", text), choices, BARE);
    return new Imported(
        result,
        SettingsLoader.parse(result.configuration(), Path.of("/etc/joingate/joingate.conf"), BARE));
  }

  static String refusal(String text) {
    return refusal(text, NONE);
  }

  static String refusal(String text, Choices choices) {
    return org.junit.jupiter.api.Assertions.assertThrows(
            BadConfiguration.class, () -> of(text, choices))
        .getMessage();
  }

  static String sample(String name) {
    try (InputStream in = Objects.requireNonNull(Imported.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each as its host, then its name, lone role and own ports if it has any. */
  List<String> servers() {
    return settings.servers().stream()
        .map(
            server ->
                server.host()
                    + (server.name() == null ? "" : " " + server.name())
                    + (server.roles().size() == 1 ? " " + server.roles() : "")
                    + (server.ports().isEmpty() ? "" : " " + new TreeMap<>(server.ports())))
        .toList();
  }

  List<String> listeners() {
    return settings.listeners().stream()
        .map(
            listener ->
                listener.name()
                    + " "
                    + Addresses.text(listener.bind())
                    + " > "
                    + listener.serverPort())
        .toList();
  }

  /** Each as its name, bind and servers. */
  List<String> pools() {
    return settings.host().pools().stream()
        .map(
            pool ->
                pool.name()
                    + " "
                    + Addresses.text(pool.bind())
                    + " > "
                    + pool.servers().stream().map(it -> it.host() + ":" + it.port()).toList())
        .toList();
  }

  /** The whole text of every note of a kind. */
  String said(Note.Kind kind) {
    return result.notes().stream().filter(note -> note.kind() == kind).toList().toString();
  }

  /** Each as its line, and its text up to the first colon or comma. */
  List<String> notes(Note.Kind kind) {
    return result.notes().stream()
        .filter(note -> note.kind() == kind)
        .map(note -> note.line() + " " + note.text().split("[:,] ", 2)[0])
        .toList();
  }
}

package dev.joingate.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.joingate.http.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The files of the status page. */
final class StatusPage {
  private StatusPage() {}

  static Reply file(String name, String type) {
    try (InputStream in = requireNonNull(StatusPage.class.getResourceAsStream(name))) {
      return new Reply(200, type + "; charset=utf-8", new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

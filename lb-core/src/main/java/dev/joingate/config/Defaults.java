package dev.joingate.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Collections;

/** joingate's own {@code reference.conf}, which is also the list of known keys. */
final class Defaults {
  static final ConfigObject ROOT = load();

  private Defaults() {}

  // Any jar may hold a reference.conf; the first line tells ours from theirs.
  private static ConfigObject load() {
    try {
      for (URL url :
          Collections.list(Defaults.class.getClassLoader().getResources("reference.conf"))) {
        try (InputStream in = url.openStream()) {
          String text = new String(in.readAllBytes(), UTF_8);
          if (text.startsWith("# joingate")) {
            return ConfigFactory.parseString(text).root();
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    throw new IllegalStateException("joingate's reference.conf is not on the class path");
  }
}

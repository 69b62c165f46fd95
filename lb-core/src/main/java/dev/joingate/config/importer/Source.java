package dev.joingate.config.importer;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joingate.config.BadConfiguration;
import dev.joingate.config.Origin;
import dev.joingate.probes.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;

/**
 * Another balancer's file, cleared of what editors and web pages add. Its lines keep their numbers.
 */
public record Source(String name, String text) {
  static final int MAX_BYTES = 1 << 20;
  static final String POINT = "Give an haproxy.cfg, or an nginx file with a stream block.";

  public Source {
    name = Text.printable(name, 200);
    text =
        text.replace("\r\n", "\n")
            .replace('\r', '\n')
            .replaceAll("[\\p{Z}\\p{Cc}&&[^\n]]", " ")
            .replaceAll("\\p{Cf}", "");
  }

  public static Source read(String name, InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw new BadConfiguration(
          new Origin(name),
          "this is larger than 1 MiB",
          "Give just the part that serves the control plane.");
    }
    String text = new String(bytes, charset(bytes));
    if (text.indexOf('\0') >= 0) {
      throw new BadConfiguration(new Origin(name), "this is not a text file", POINT);
    }
    return new Source(name, text);
  }

  /** Line 0 is the file as a whole. */
  public String place(int line) {
    return line == 0 ? name : name + ":" + line;
  }

  BadConfiguration problem(int line, String problem, String fix) {
    return new BadConfiguration(new Origin(place(line)), problem, fix);
  }

  private static Charset charset(byte[] bytes) {
    if (bytes.length < 2) {
      return UTF_8;
    }
    if ((bytes[0] == -1 && bytes[1] == -2) || (bytes[0] != 0 && bytes[1] == 0)) {
      return UTF_16LE;
    }
    return (bytes[0] == -2 && bytes[1] == -1) || (bytes[0] == 0 && bytes[1] != 0)
        ? UTF_16BE
        : UTF_8;
  }
}

package dev.joingate.probes.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** The bytes of a credential file, or of one field of a kubeconfig. */
final class Content {
  private static final char BYTE_ORDER_MARK = 0xFEFF;

  private final Path file;
  private final String subject;
  private final byte[] bytes;

  /** The subject names the bytes in a message: "the file", or a field's name. */
  Content(Path file, String subject, byte[] bytes) {
    this.file = file;
    this.subject = subject;
    this.bytes = bytes;
  }

  Path file() {
    return file;
  }

  byte[] bytes() {
    return bytes;
  }

  /** The text, whichever way an editor saved it: no byte order mark, and plain line ends. */
  String text() {
    String text = new String(bytes, charset());
    return text.replace(String.valueOf(BYTE_ORDER_MARK), "")
        .replace("\r\n", "\n")
        .replace('\r', '\n');
  }

  /** The text without the blanks around it, even those that come unseen from a web page. */
  String trimmed() {
    String text = text();
    int start = 0;
    int end = text.length();
    while (start < end && isBlank(text.charAt(start))) {
      start++;
    }
    while (start < end && isBlank(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  private static boolean isBlank(char c) {
    return Character.isWhitespace(c)
        || Character.isSpaceChar(c)
        || Character.getType(c) == Character.FORMAT;
  }

  BadCredentials bad(String predicate, String fix) {
    return new BadCredentials(file, subject + " " + predicate, fix);
  }

  private Charset charset() {
    int mark = bytes.length < 2 ? 0 : (bytes[0] & 0xFF) << 8 | (bytes[1] & 0xFF);
    return mark == 0xFEFF || mark == 0xFFFE ? StandardCharsets.UTF_16 : UTF_8;
  }
}

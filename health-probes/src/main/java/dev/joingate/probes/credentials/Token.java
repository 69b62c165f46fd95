package dev.joingate.probes.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A secret for the Authorization header. It is not a record, so that it never prints itself. */
public final class Token {
  private static final Pattern SECURE = Pattern.compile("K10([0-9a-fA-F]{64})?::(.+)");
  private static final Pattern BOOTSTRAP = Pattern.compile("[a-z0-9]{6}\\.[a-z0-9]{16}");
  private static final Pattern SECURE_WITHIN = Pattern.compile("K10[0-9a-fA-F]{64}::");
  private static final String FIX = "copy the server's agent-token or token file as it is";

  private final Path file;
  private final String authorization;
  private final @Nullable String caHash;

  private Token(Path file, String authorization, @Nullable String caHash) {
    this.file = file;
    this.authorization = authorization;
    this.caHash = caHash;
  }

  /** A Kubernetes bearer token. */
  static Token bearer(Content content) {
    String text = content.trimmed();
    if (!text.chars().allMatch(c -> c > ' ' && c <= '~')) {
      throw content.bad(
          "holds spaces or other characters that no bearer token has",
          "give the token alone, on one line");
    }
    return new Token(content.file(), "Bearer " + text, null);
  }

  /** An RKE2 or K3s token: a password or a bootstrap token, bare or after a K10 hash. */
  static Token join(Content content) {
    String text = content.trimmed();
    if (text.chars().anyMatch(Character::isISOControl)) {
      throw content.bad("holds more than one line of text, so it is not a token", FIX);
    }
    if (!text.startsWith("K10")) {
      if (SECURE_WITHIN.matcher(text).find()) {
        throw content.bad(
            "holds other text before the token", "give the token alone, without a name or quotes");
      }
      return new Token(
          content.file(), BOOTSTRAP.matcher(text).matches() ? "Bearer " + text : basic(text), null);
    }
    Matcher secure = SECURE.matcher(text);
    if (secure.matches()) {
      String rest = secure.group(2);
      if (BOOTSTRAP.matcher(rest).matches()) {
        return new Token(content.file(), "Bearer " + rest, secure.group(1));
      }
      int colon = rest.indexOf(':');
      if (colon >= 0 && colon < rest.length() - 1) {
        return new Token(content.file(), basic(rest.substring(colon + 1)), secure.group(1));
      }
    }
    throw content.bad(
        "starts with K10 but is not of the form K10<64 hex digits>::USER:PASSWORD", FIX);
  }

  public Path file() {
    return file;
  }

  public String authorization() {
    return authorization;
  }

  /** Takes this secret out of what a server said. */
  public String redact(String text) {
    String sent = authorization.substring(authorization.indexOf(' ') + 1);
    String secret =
        authorization.startsWith("Basic ")
            ? new String(Base64.getDecoder().decode(sent), UTF_8).substring("node:".length())
            : sent;
    return text.replace(sent, "***").replace(secret, "***");
  }

  void checkAgainst(Authority authority) {
    if (caHash != null && !authority.hasTokenHash(caHash)) {
      throw new BadCredentials(
          file,
          "the token is for another cluster: its K10 hash does not match the CA in "
              + authority.file(),
          "copy the token and server-ca.crt from the same server");
    }
  }

  /** The supervisor's readyz refuses the user "server", whose password "node" shares by default. */
  private static String basic(String password) {
    return "Basic " + Base64.getEncoder().encodeToString(("node:" + password).getBytes(UTF_8));
  }
}

package dev.joingate.probes.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joingate.probes.Text;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes the CA and the user of a kubeconfig's current context. */
final class KubeconfigReader {
  private static final String STATIC_USER =
      "use a kubeconfig with a client certificate or a token, such as admin.conf";

  private final Path file;
  private final Reading reading;
  private final Map<?, ?> root;

  private KubeconfigReader(Path file, Reading reading) {
    this.file = file;
    this.reading = reading;
    this.root = Documents.parse(reading.read(file));
  }

  static Identity read(Path file, Reading reading) {
    return new KubeconfigReader(file, reading).identity();
  }

  private Identity identity() {
    Map<?, ?> context = named("context", currentContext());
    Map<?, ?> cluster = named("cluster", text(context, "cluster"));
    String userName = text(context, "user");
    Map<?, ?> user = userName.isEmpty() ? Map.of() : named("user", userName);
    for (String method : List.of("exec", "auth-provider", "username")) {
      if (user.get(method) != null && !"".equals(user.get(method))) {
        throw bad(
            "the user logs in with " + method + ", which joingate does not support", STATIC_USER);
      }
    }
    Content ca = embeddedOrFile(cluster, "certificate-authority");
    if (ca == null) {
      throw bad(
          text(cluster, "insecure-skip-tls-verify").equalsIgnoreCase("true")
              ? "the cluster has insecure-skip-tls-verify and no CA, and joingate always verifies"
              : "the cluster has no CA",
          "add certificate-authority or certificate-authority-data");
    }
    Identity identity = new Identity(new Authority(ca), certificate(user), bearer(user));
    // A file that is misspelt, or still being written, must not pass as anonymous.
    boolean anonymous = identity.certificate() == null && identity.bearer() == null;
    if (anonymous && !user.isEmpty()) {
      throw bad("the user has no client certificate or token", STATIC_USER);
    }
    if (userName.isEmpty() && text(root, "current-context").isEmpty()) {
      throw bad("there is no user and no current-context", Documents.FIX);
    }
    return identity;
  }

  private String currentContext() {
    String current = text(root, "current-context");
    if (!current.isEmpty()) {
      return current;
    }
    List<Map<?, ?>> contexts = entries("context");
    if (contexts.isEmpty()) {
      throw bad("the file has no contexts, so it is not a whole kubeconfig", Documents.FIX);
    }
    if (contexts.size() > 1) {
      throw bad(
          "there are several contexts and no current-context",
          "choose one: kubectl config use-context NAME");
    }
    return text(contexts.get(0), "name");
  }

  private @Nullable ClientCertificate certificate(Map<?, ?> user) {
    Content cert = embeddedOrFile(user, "client-certificate");
    Content key = embeddedOrFile(user, "client-key");
    if (cert == null && key == null) {
      return null;
    }
    if (cert == null || key == null) {
      throw bad(
          "the user has no " + (cert == null ? "client-certificate" : "client-key"),
          "give both the certificate and its key");
    }
    return ClientCertificate.read(cert, key);
  }

  private @Nullable Token bearer(Map<?, ?> user) {
    Content fromFile = referenced(user, "tokenFile");
    if (fromFile != null) {
      return Token.bearer(fromFile);
    }
    String token = text(user, "token");
    return token.isEmpty() ? null : Token.bearer(new Content(file, "token", token.getBytes(UTF_8)));
  }

  private @Nullable Content embeddedOrFile(Map<?, ?> section, String key) {
    String field = key + "-data";
    String data = text(section, field);
    if (data.isEmpty()) {
      return referenced(section, key);
    }
    if (data.equals("DATA+OMITTED") || data.equals("REDACTED")) {
      throw bad(field + " was left out by kubectl", Documents.FIX);
    }
    try {
      return new Content(file, field, Base64.getDecoder().decode(data.replaceAll("\\s", "")));
    } catch (IllegalArgumentException e) {
      throw bad(field + " is not base64", Documents.FIX);
    }
  }

  private @Nullable Content referenced(Map<?, ?> section, String key) {
    String path = text(section, key);
    if (path.isEmpty()) {
      return null;
    }
    // Messages name the path, so it must not be a key that was pasted into the wrong field.
    if (path.startsWith("-----") || path.startsWith("LS0tLS") || path.startsWith("eyJ")) {
      throw bad(
          key + " holds a credential, not a path",
          "put it in a file, or in the field for inline data");
    }
    try {
      return reading.read(file.resolveSibling(path));
    } catch (InvalidPathException e) {
      throw bad(key + " is not a path", Documents.FIX);
    }
  }

  /**
   * A missing entry is an error even for a user: a half-written file must not pass as anonymous.
   */
  private Map<?, ?> named(String kind, String name) {
    for (Map<?, ?> entry : entries(kind)) {
      if (text(entry, "name").equals(name) && entry.get(kind) instanceof Map<?, ?> body) {
        return body;
      }
    }
    throw bad("there is no " + kind + " named \"" + Text.printable(name, 80) + "\"", Documents.FIX);
  }

  private List<Map<?, ?>> entries(String kind) {
    List<Map<?, ?>> entries = new ArrayList<>();
    if (root.get(kind + "s") instanceof List<?> list) {
      for (Object item : list) {
        if (item instanceof Map<?, ?> entry) {
          entries.add(entry);
        }
      }
    }
    return entries;
  }

  private String text(Map<?, ?> section, String key) {
    Object value = section.get(key);
    if (value instanceof Map || value instanceof Collection) {
      throw bad(key + " is not a single value", Documents.FIX);
    }
    return value == null ? "" : value.toString().strip();
  }

  private BadCredentials bad(String problem, String fix) {
    return new BadCredentials(file, problem, fix);
  }
}

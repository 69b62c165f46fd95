package dev.joingate.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Fills the distribution's share folder, which is laid out as /usr/share is. */
final class SharedFiles {
  /** The folders of deploy/dist that go to share/joingate. Maven copies the others. */
  private static final List<String> SHIPPED =
      List.of("systemd", "recipes", "monitoring", "rbac", "ansible");

  private static final String FACTS = "lb-core/src/test/resources/dev/joingate/checks/";

  private SharedFiles() {}

  static Path write(Build build) throws IOException, ReflectiveOperationException {
    Path share = build.dist("share");
    CommandLine commands = CommandModel.load();
    try (OutputStream out = Tree.gzip(place(share, "man/man1/joingate.1.gz"))) {
      out.write(ManPage.of(commands.getCommandSpec(), build.version()).getBytes(UTF_8));
    }
    Files.writeString(
        place(share, "bash-completion/completions/joingate"),
        AutoComplete.bash("joingate", commands));
    // Debian's zsh reads the one folder, and the others' the other.
    for (String folder : List.of("vendor-completions", "site-functions")) {
      Files.writeString(
          place(share, "zsh/" + folder + "/_joingate"),
          ZshCompletion.of(commands.getCommandSpec()));
    }

    Path checkout = build.module().getParent();
    Tree copies =
        new Tree()
            .copy("doc/joingate/README.md", checkout.resolve("README.md"))
            .copy("doc/joingate/docs", checkout.resolve("docs"))
            .copy(
                "doc/joingate/facts-version-1.json",
                checkout.resolve(FACTS + "facts-version-1.json"))
            .copy(
                "doc/joingate/reference.conf",
                checkout.resolve("lb-core/src/main/resources/reference.conf"));
    for (String folder : SHIPPED) {
      copies.copy("joingate/" + folder, build.source(folder));
    }
    for (Map.Entry<String, Tree.Entry> each : copies.entries.entrySet()) {
      if (each.getValue() instanceof Tree.Content content) {
        Path target = place(share, each.getKey());
        if (each.getKey().startsWith("doc/joingate/docs/") && each.getKey().endsWith(".md")) {
          Files.writeString(target, relinked(Files.readString(content.source())));
        } else {
          Files.copy(content.source(), target);
        }
      }
    }
    return share;
  }

  /** Points a page's links into the checkout at the shipped copies. */
  private static String relinked(String page) {
    return page.replace("](../deploy/dist/", "](../../../joingate/")
        .replace("](../" + FACTS, "](../");
  }

  private static Path place(Path share, String name) throws IOException {
    Path file = share.resolve(name);
    Files.createDirectories(file.getParent());
    return file;
  }
}

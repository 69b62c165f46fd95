package dev.joingate.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the image holds: the runtime, the libraries that it loads, and joingate. */
final class Image {
  static final int USER = 65532;
  static final String COMMAND = "usr/bin/joingate";
  static final List<String> STATE = List.of("var/lib/joingate", "var/lib/joingate-sidecar");

  private static final String HOME = "/" + Trees.HOME;

  /** Before 2.34, glibc loads these to resolve a name. */
  private static final List<String> RESOLVER =
      List.of("libnss_files.so.2", "libnss_dns.so.2", "libresolv.so.2");

  private static final String REASONS = "share/doc/joingate/docs/reasons.md";

  private Image() {}

  static Path write(Build build, SystemLibraries libraries, ClassArchive archive) throws Exception {
    Path root = build.scratch("image");
    writeCommand(build, root);
    text(
        root,
        "etc/passwd",
        "root:x:0:0::/:/none\njoingate:x:%1$d:%1$d::/var/lib/joingate:/none\n".formatted(USER));
    text(root, "etc/group", "root:x:0:\njoingate:x:%d:\n".formatted(USER));
    text(root, "etc/nsswitch.conf", "hosts: files dns\n");
    archive.forImage(root, COMMAND);

    Tree tree =
        new Tree()
            .copy("", root)
            .add(COMMAND, new Tree.Content(root.resolve(COMMAND), 0755))
            .copy(Trees.HOME + "/runtime", build.dist("runtime"))
            .copy(Trees.HOME + "/lib/native", build.dist("lib/native"))
            // The status page links to it.
            .copy("usr/" + REASONS, build.dist(REASONS))
            .add("etc/joingate", new Tree.Folder(0755, 0))
            .add("tmp", new Tree.Folder(01777, 0));
    STATE.forEach(folder -> tree.add(folder, new Tree.Folder(0750, USER)));
    Path libc = libraries.files().get("libc.so.6");
    for (Path library :
        Stream.concat(
                libraries.files().values().stream(),
                RESOLVER.stream().map(libc::resolveSibling).filter(Files::exists))
            .toList()) {
      tree.add(library.normalize().toString().substring(1), new Tree.Content(library, 0755));
    }
    return ImageArchive.write(build, tree);
  }

  /**
   * With no shell for the launcher, the command is the jar itself behind a "#!" line. The kernel
   * runs Java with the options file and then the command's path, and the options end in -jar.
   */
  private static void writeCommand(Build build, Path root) throws IOException {
    text(
        root,
        Trees.HOME + "/lib/jvm.options",
        Files.readString(build.dist("lib/jvm.options"))
            + """

            -Djava.library.path=%1$s/lib/native
            -XX:SharedArchiveFile=%1$s/%2$s:%1$s/%3$s
            -jar
            """
                .formatted(HOME, ClassArchive.BASE, ClassArchive.TOP));
    Path command = root.resolve(COMMAND);
    Files.createDirectories(command.getParent());
    try (OutputStream out = Files.newOutputStream(command)) {
      out.write("#!%1$s/runtime/bin/java @%1$s/lib/jvm.options\n".formatted(HOME).getBytes(UTF_8));
      Files.copy(build.dist("lib/joingate.jar"), out);
    }
    Files.setLastModifiedTime(command, Tree.TIME);
  }

  private static void text(Path root, String path, String text) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.writeString(root.resolve(path), text);
  }
}

package dev.joingate.packaging;

import dev.joingate.cli.Main;
import dev.joingate.probes.Text;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** Cuts the JDK that runs the build down to what joingate uses. */
final class JavaRuntime {
  /** What the libraries use. Asked about them, jdeps would add all that they could use. */
  private static final String LIBRARIES_MODULES =
      "java.logging,java.naming,jdk.crypto.ec,jdk.management,jdk.net,jdk.unsupported";

  private JavaRuntime() {}

  static void link(Build build) throws URISyntaxException {
    String own =
        tool(
            "jdeps",
            "--print-module-deps",
            "--ignore-missing-deps",
            codeOf(Main.class),
            codeOf(Text.class));
    tool(
        "jlink",
        "--add-modules",
        own.strip() + "," + LIBRARIES_MODULES,
        "--strip-java-debug-attributes",
        "--no-header-files",
        "--no-man-pages",
        "--output",
        build.dist("runtime").toString());
  }

  private static String codeOf(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }

  private static String tool(String name, String... arguments) {
    String fix = " Build with a full JDK, or with -Dquick for no packages.";
    ToolProvider tool =
        ToolProvider.findFirst(name)
            .orElseThrow(() -> new IllegalStateException("This Java has no " + name + "." + fix));
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output, true);
    if (tool.run(writer, writer, arguments) != 0) {
      throw new IllegalStateException(name + " failed: " + output + fix);
    }
    return output.toString();
  }
}

package dev.joingate.packaging;

import dev.joingate.fixture.programs.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes the two class-data archives. The base has what every role loads. The one on top of it has
 * TLS, gRPC and the HTTP client, whose pages a balancer that reads sidecars then never touches.
 *
 * <p>Java 17 uses an archive only if the jar's path at this moment leads to the same jar, of the
 * same size and time, at a later start. So that path must not name the checkout.
 *
 * @param classes lists the base's
 */
record ClassArchive(Build build, Path classes, TrainingRun training) {
  static final String BASE = "lib/joingate.jsa";
  static final String TOP = "lib/probes.jsa";

  /** The launcher opens the jar as descriptor 9, wherever it lies. */
  void forLauncher() throws Exception {
    dump("exec 9<\"$0\"", build.dist("lib/joingate.jar"), "/proc/self/fd/9", build.dist(""));
  }

  /** The image has no shell to do that, but its working directory is its root. */
  void forImage(Path root, String jar) throws Exception {
    dump("cd \"$0\"", root, jar, root.resolve(Trees.HOME));
  }

  private void dump(String preparation, Path subject, String jar, Path home) throws Exception {
    List<String> java =
        List.of(
            "sh",
            "-c",
            preparation + " && exec \"$@\"",
            subject.toString(),
            build.dist("runtime/bin/java").toString(),
            "@" + build.dist("lib/jvm.options"),
            "-Djava.library.path=" + build.dist("lib/native"),
            "-XX:SharedArchiveFile=" + home.resolve(BASE));
    List<String> base = new ArrayList<>(java);
    base.addAll(List.of("-Xshare:dump", "-XX:SharedClassListFile=" + classes, "-cp", jar));
    Outcome.of(base.toArray(String[]::new)).orThrow();

    List<String> top = new ArrayList<>(java);
    top.addAll(List.of("-XX:ArchiveClassesAtExit=" + home.resolve(TOP), "-jar", jar));
    training.runSidecar(top);
    if (!Files.exists(home.resolve(TOP))) {
      throw new IllegalStateException("The training run left no " + home.resolve(TOP));
    }
  }
}

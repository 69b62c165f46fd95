package dev.joingate.packaging;

import dev.joingate.fixture.programs.Folders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Completes the distribution that Maven has begun, and packs it in each format. */
public final class Packager {
  private Packager() {}

  /** Takes the module's folder and the version. */
  public static void main(String[] arguments) throws Exception {
    Build build = new Build(Path.of(arguments[0]), arguments[1]);
    Folders.delete(build.scratch(""));
    Files.createDirectories(build.scratch(""));
    // The class-data archive records the jar's time, and every format keeps whole seconds.
    Files.setLastModifiedTime(build.dist("lib/joingate.jar"), Tree.TIME);

    try (TrainingRun training = new TrainingRun(build)) {
      pack(build, training);
    }
    Folders.delete(build.scratch(""));
  }

  private static void pack(Build build, TrainingRun training) throws Exception {
    Future<Path> shared = begin(() -> SharedFiles.write(build));
    Future<SystemLibraries> linked =
        begin(
            () -> {
              JavaRuntime.link(build);
              return SystemLibraries.neededBy(build);
            });
    ClassArchive archive = new ClassArchive(build, training.listBaseClasses(), training);
    SystemLibraries libraries = linked.get();
    Files.writeString(shared.get().resolve("doc/joingate/requirements.txt"), libraries.describe());

    Future<Path> image = begin(() -> Image.write(build, libraries, archive));
    archive.forLauncher();
    Tree installed = Trees.installed(build);
    Future<Path> deb = begin(() -> Deb.write(build, installed, libraries));
    Future<Path> rpm = begin(() -> Rpm.write(build, installed, libraries));
    Trees.unpacked(build).writeTarGz(build.tarball());
    for (Path file : List.of(build.tarball(), deb.get(), rpm.get(), image.get())) {
      System.out.printf("%s (%d MiB)%n", file.getFileName(), Files.size(file) >> 20);
    }
    System.out.print(libraries.describe());
  }

  private static <T> Future<T> begin(Callable<T> step) {
    FutureTask<T> task = new FutureTask<>(step);
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return task;
  }
}

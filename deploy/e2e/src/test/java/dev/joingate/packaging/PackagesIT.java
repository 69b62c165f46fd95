package dev.joingate.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import com.github.dockerjava.api.model.Capability;
import dev.joingate.config.Distribution;
import dev.joingate.fixture.ControlPlane;
import dev.joingate.fixture.Joingate;
import dev.joingate.fixture.Reply;
import dev.joingate.fixture.Server;
import dev.joingate.fixture.Wait;
import dev.joingate.fixture.programs.Daemon;
import dev.joingate.fixture.programs.Outcome;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.LogMessageWaitStrategy;

/** Each package, as a user would get it, in front of one real server. */
@NeedsPackages
class PackagesIT {
  /** With this a JVM refuses to start, where it would otherwise go on without the archive. */
  private static final String INSIST_ON_ARCHIVE = "-Xshare:on";

  private static ControlPlane plane;
  private static Server server;
  private static Unpacked unpacked;

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    unpacked = new Unpacked(dir);
    plane = new ControlPlane("packages", Distribution.RKE2);
    server = plane.found(1).get(0);
  }

  @AfterAll
  static void stop() {
    plane.close();
  }

  @Test
  void theTarballServesThroughASymlinkWithNoJavaAndNoTmp(@TempDir Path dir) throws IOException {
    Path home = unpacked.tarball();
    Path link = Files.createSymbolicLink(dir.resolve("joingate"), home.resolve("bin/joingate"));
    String options = INSIST_ON_ARCHIVE + " -Djava.io.tmpdir=/proc";

    assertThat(serve(link, Map.of("JOINGATE_JAVA_OPTS", options, "JAVA_HOME", "/absent")))
        .contains(ownFiles(home));
  }

  @Test
  void theDebServesWithNoJava() throws IOException {
    Path root = unpacked.deb();

    assertThat(
            serve(
                root.resolve("usr/bin/joingate"), Map.of("JOINGATE_JAVA_OPTS", INSIST_ON_ARCHIVE)))
        .contains(ownFiles(root.resolve("usr/lib/joingate")));
  }

  @ParameterizedTest
  @MethodSource("installedJavas")
  void anotherJavaServesWithNoWarning(Path java) throws IOException {
    Path launcher = unpacked.tarball().resolve("bin/joingate");

    assertThat(serve(launcher, Map.of("JOINGATE_JAVA_HOME", java.toString())))
        .contains(java + "/lib/server/libjvm.so");
  }

  @Test
  void theImageServesAsNonRootWithAReadOnlyRoot() throws Exception {
    requireDocker();
    try (InputStream image = Files.newInputStream(Unpacked.BUILD.image())) {
      DockerClientFactory.instance().client().loadImageCmd(image).exec();
    }
    Joingate joingate =
        plane.joingate().servers(List.of(server)).set("state-dir = /var/lib/joingate").write();
    String config = joingate.config().toString();
    String dir = joingate.config().getParent().toString();
    Outcome.of("chmod", "-R", "a+rX", dir).orThrow();

    try (GenericContainer<?> container =
        new GenericContainer<>("joingate:" + Unpacked.BUILD.version())) {
      container
          .withImagePullPolicy(name -> false)
          .withNetworkMode("host")
          .withFileSystemBind(dir, dir, BindMode.READ_ONLY)
          .withEnv("_JAVA_OPTIONS", INSIST_ON_ARCHIVE)
          .withCreateContainerCmdModifier(
              create -> create.getHostConfig().withReadonlyRootfs(true).withCapDrop(Capability.ALL))
          .withCommand("run", "--config", config)
          .withLogConsumer(frame -> System.out.print(frame.getUtf8String()))
          .waitingFor(new LogMessageWaitStrategy().withRegEx("(?s).*admitted.*"))
          .start();

      assertServes(joingate);
      ExecResult status = container.execInContainer("joingate", "status", "--config", config);
      assertThat(status.getStdout()).contains(server.name(), "admitted");
      assertThat(status.getExitCode()).isZero();
      assertThat(container.getContainerInfo().getConfig().getUser()).isEqualTo("65532:65532");
      assertThat(container.execInContainer("/bin/sh", "-c", "true").getExitCode()).isNotZero();
      assertThat(container.getLogs()).doesNotContainIgnoringCase("warn");
    }
  }

  /** The JDK of this test, and those of Java 17 or later that are installed beside it. */
  static List<Path> installedJavas() throws IOException {
    Path own = Path.of(System.getProperty("java.home")).toRealPath();
    List<Path> found = new ArrayList<>(List.of(own));
    try (Stream<Path> siblings = Files.list(own.getParent())) {
      for (Path home :
          siblings.filter(each -> Files.isExecutable(each.resolve("bin/java"))).toList()) {
        Path release = home.resolve("release");
        if (Files.isReadable(release)
            && Files.readString(release).matches("(?s).*JAVA_VERSION=\"(1[7-9]|2[0-5])\\b.*")) {
          found.add(home.toRealPath());
        }
      }
    }
    return found.stream().distinct().toList();
  }

  private static void requireDocker() {
    if (DockerClientFactory.instance().isDockerAvailable()) {
      return;
    }
    if (Boolean.getBoolean("joingate.docker.required")) {
      fail("Docker is required for this run, and no daemon answers.");
    }
    String reason = "The image was NOT tested: no Docker daemon answers. .ci/run starts one.";
    // Past Failsafe, which sends System.err to a file and prints no reason for a skip.
    new PrintStream(new FileOutputStream(FileDescriptor.err), true).println(reason);
    abort(reason);
  }

  /** Returns the files that the daemon had mapped. */
  private static String serve(Path launcher, Map<String, String> variables) throws IOException {
    Joingate joingate = plane.joingate().servers(List.of(server)).write();
    String config = joingate.config().toString();
    Daemon process = joingate.process();
    process.start(unpacked.command(variables, launcher, "run", "--config", config), Map.of());
    try {
      Wait.until("joingate is alive")
          .until(
              () -> {
                process.requireRunning();
                return joingate.admin("/livez").ok();
              });
      assertServes(joingate);
      Outcome status = unpacked.run(variables, launcher, "status", "--config", config).orThrow();
      assertThat(status.out()).contains(server.name(), "admitted");
      assertThat(status.err()).isEmpty();
      assertThat(String.join("\n", process.log())).doesNotContainIgnoringCase("warn");
      return Files.readString(Path.of("/proc/" + process.pid() + "/maps"));
    } finally {
      process.kill();
    }
  }

  private static void assertServes(Joingate joingate) {
    joingate.awaitAdmitted(List.of(server));
    Reply reply = joingate.client().api();
    assertThat(reply.body()).contains("NamespaceList");
    assertThat(reply.server()).isEqualTo(server.name());
    assertThat(joingate.admin("/metrics").status()).isEqualTo(200);
  }

  private static List<String> ownFiles(Path home) {
    return Stream.of(
            "runtime/lib/server/libjvm.so",
            ClassArchive.BASE,
            ClassArchive.TOP,
            "lib/native/libnetty")
        .map(file -> home.resolve(file).toString())
        .toList();
  }
}

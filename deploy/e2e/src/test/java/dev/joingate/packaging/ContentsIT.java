package dev.joingate.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.config.Machine;
import dev.joingate.fixture.programs.Outcome;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.cpio.CpioArchiveEntry;
import org.apache.commons.compress.archivers.cpio.CpioArchiveInputStream;
import org.eclipse.packager.rpm.RpmTag;
import org.eclipse.packager.rpm.parse.RpmInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the packages hold, and how the launcher meets trouble. No cluster is needed. */
@NeedsPackages
class ContentsIT {
  private static Unpacked unpacked;
  private static Path home;
  private static Path launcher;

  @BeforeAll
  static void unpack(@TempDir Path dir) throws IOException {
    unpacked = new Unpacked(dir);
    home = unpacked.tarball();
    launcher = home.resolve("bin/joingate");
  }

  @Test
  void everyLinkInTheShippedPagesLeadsToAShippedFile() throws IOException {
    Pattern link = Pattern.compile("]\\(([^)#:]+)[)#]");
    List<Path> targets = new ArrayList<>();
    try (Stream<Path> tree = Files.walk(home.resolve("share/doc"))) {
      for (Path page : tree.filter(file -> file.toString().endsWith(".md")).toList()) {
        link.matcher(Files.readString(page))
            .results()
            .forEach(found -> targets.add(page.resolveSibling(found.group(1))));
      }
    }
    assertThat(targets).isNotEmpty().allSatisfy(target -> assertThat(target).exists());
  }

  @Test
  void theRpmHoldsTheDebsFilesWithTheirModesAndTimes() throws IOException {
    Path root = unpacked.deb();
    Map<String, String> deb = new TreeMap<>();
    try (Stream<Path> tree = Files.walk(root)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        byte[] bytes =
            Files.isSymbolicLink(file)
                ? Files.readSymbolicLink(file).toString().getBytes(UTF_8)
                : Files.readAllBytes(file);
        int mode = (int) Files.getAttribute(file, "unix:mode", LinkOption.NOFOLLOW_LINKS);
        long time = Files.getLastModifiedTime(file).toInstant().getEpochSecond();
        deb.put("./" + root.relativize(file), describe(bytes, mode, time));
      }
    }
    deb.keySet().removeIf(name -> name.startsWith("./DEBIAN/"));

    Map<String, String> rpm = new TreeMap<>();
    List<String> folders = new ArrayList<>();
    try (RpmInputStream in = rpm()) {
      assertThat(in.getPayloadHeader().getTag(RpmTag.NAME)).isEqualTo("joingate");
      CpioArchiveInputStream payload = in.getCpioStream();
      for (CpioArchiveEntry entry; (entry = payload.getNextEntry()) != null; ) {
        if (entry.isDirectory()) {
          folders.add(entry.getName());
        } else {
          rpm.put(
              entry.getName(), describe(payload.readAllBytes(), entry.getMode(), entry.getTime()));
        }
      }
    }

    assertThat(rpm)
        .isEqualTo(deb)
        .containsKeys(
            "./usr/bin/joingate",
            "./etc/joingate/joingate.conf.example",
            "./usr/lib/systemd/system/joingate.service",
            "./usr/lib/systemd/system/joingate-sidecar.service",
            "./usr/lib/systemd/system/joingate-drain.service",
            "./usr/lib/systemd/system/joingate-redirect@.service",
            "./usr/lib/joingate/bin/joingate-redirect",
            "./usr/libexec/keepalived/joingate-ready",
            "./usr/share/man/man1/joingate.1.gz",
            "./usr/share/zsh/site-functions/_joingate")
        .doesNotContainKey("./etc/joingate/joingate.conf");
    assertThat(folders).contains("./etc/joingate").doesNotContain("./usr/bin", "./etc");
  }

  @Test
  void bothPackagesAskForTheNewestGlibcThatTheJvmNames() throws IOException {
    String launcherAndJvm =
        new String(Files.readAllBytes(home.resolve("runtime/bin/java")), UTF_8)
            + new String(Files.readAllBytes(home.resolve("runtime/lib/server/libjvm.so")), UTF_8);
    int named = newestGlibc(launcherAndJvm, "GLIBC_2\\.(\\d+)");

    String control = Files.readString(unpacked.deb().resolve("DEBIAN/control"));
    int asked = newestGlibc(control, "libc6 \\(>= 2\\.(\\d+)");
    assertThat(asked).isGreaterThanOrEqualTo(named);
    try (RpmInputStream in = rpm()) {
      String[] requires = (String[]) in.getPayloadHeader().getTag(RpmTag.REQUIRE_NAME);
      assertThat(newestGlibc(String.join(" ", requires), "GLIBC_2\\.(\\d+)")).isEqualTo(asked);
    }
  }

  @Test
  void noBuildOrTestCodeIsShipped() throws IOException {
    try (ZipFile jar = new ZipFile(home.resolve("lib/joingate.jar").toFile())) {
      assertThat(jar.stream().map(ZipEntry::getName).toList())
          .contains("dev/joingate/cli/Main.class")
          .noneMatch(
              name -> name.matches(".*/(packaging|packager|fixture|testcontainers|junit)/.*"));
    }
  }

  @Test
  void theSampleIsAValidConfigurationOnceItNeedsNoCredentials(@TempDir Path dir)
      throws IOException {
    String sample = Files.readString(home.resolve("etc/joingate.conf.example"));
    String everySetting =
        sample.replaceAll("(?m)^credentials.*|^#datastore.*", "").replaceAll("(?m)^#(?=\\w)", "");
    // Some virtual machines have an example's address, and a server may not be the balancer itself.
    for (InetAddress own : Machine.addresses()) {
      everySetting = everySetting.replace('"' + own.getHostAddress() + '"', "\"203.0.113.1\"");
    }
    Path file = Files.writeString(dir.resolve("joingate.conf"), everySetting);

    Outcome outcome = unpacked.run(Map.of(), launcher, "validate", "--config", file.toString());

    assertThat(outcome.exit()).as("%s", outcome).isZero();
  }

  @Test
  void theManPageAndTheCompletionsKnowEveryCommand() throws IOException {
    String help = unpacked.run(Map.of(), launcher, "--help").orThrow().out();
    List<String> commands =
        Pattern.compile("(?m)^  ([a-z]+) ")
            .matcher(help)
            .results()
            .map(each -> each.group(1))
            .toList();
    assertThat(commands).contains("run", "status");
    String man;
    try (InputStream in =
        new GZIPInputStream(Files.newInputStream(home.resolve("share/man/man1/joingate.1.gz")))) {
      man = new String(in.readAllBytes(), UTF_8);
    }
    String zsh = Files.readString(home.resolve("share/zsh/site-functions/_joingate"));

    for (String command : commands) {
      assertThat(man).contains(".SS \"joingate " + command + "\"");
      assertThat(zsh).contains("argument:" + command + ")");
    }
    assertThat(man)
        .contains(".SS \"joingate member remove\"", "\\fB\\-c, \\-\\-config\\fR \\fIFILE");
    assertThat(completeInBash("''")).containsAll(commands);
    assertThat(completeInBash("run --dis")).containsExactly("--distribution");
  }

  @Test
  void anArchiveThatNoLongerFitsIsIgnoredInSilence() throws IOException {
    Path jar = home.resolve("lib/joingate.jar");
    FileTime packed = Files.getLastModifiedTime(jar);
    Files.setLastModifiedTime(jar, FileTime.fromMillis(packed.toMillis() + 60_000));
    try {
      Outcome insisting = unpacked.run(Map.of("JOINGATE_JAVA_OPTS", "-Xshare:on"), launcher, "-V");
      Outcome plain = unpacked.run(Map.of(), launcher, "-V").orThrow();

      assertThat(insisting.exit()).isNotZero();
      assertThat(plain.out() + plain.err())
          .isEqualTo("joingate " + Unpacked.BUILD.version() + "\n");
    } finally {
      Files.setLastModifiedTime(jar, packed);
    }
  }

  @Test
  void theLauncherLeavesAnInheritedDescriptorAlone(@TempDir Path dir) throws IOException {
    Path config = Files.writeString(dir.resolve("conf"), "distribution = from-nine");

    Outcome outcome =
        Outcome.of(
            "sh",
            "-c",
            "exec \"$0\" validate -c /dev/fd/9 9<\"$1\"",
            launcher.toString(),
            config.toString());

    assertThat(outcome.err()).contains("from-nine");
  }

  @Test
  void aMissingJavaIsAWrongCallThatNamesTheFix() {
    Outcome outcome = unpacked.run(Map.of("JOINGATE_JAVA_HOME", "/absent"), launcher, "-V");

    assertThat(outcome.exit()).isEqualTo(2);
    assertThat(outcome.err()).contains("/absent/bin/java", "JOINGATE_JAVA_HOME");
  }

  private static List<String> completeInBash(String words) {
    String script =
        """
        source "$0"
        COMP_WORDS=(joingate %s) COMP_LINE=${COMP_WORDS[*]} COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _complete_joingate
        printf '%%s\\n' "${COMPREPLY[@]}"
        """;
    Path file = home.resolve("share/bash-completion/completions/joingate");
    return Outcome.of("bash", "-c", script.formatted(words), file.toString())
        .out()
        .lines()
        .toList();
  }

  private static int newestGlibc(String text, String pattern) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .mapToInt(each -> Integer.parseInt(each.group(1)))
        .max()
        .orElseThrow();
  }

  private static RpmInputStream rpm() throws IOException {
    return new RpmInputStream(Files.newInputStream(Unpacked.BUILD.rpm()));
  }

  private static String describe(byte[] bytes, long mode, long time) {
    return "%s executable=%s %d".formatted(DigestUtils.sha1Hex(bytes), (mode & 0100) != 0, time);
  }
}

package dev.joingate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What holds the manual together: its table of pages, its links and its example addresses. */
final class DocsTest {
  private static final Path README = Path.of("../README.md");
  private static final Path DOCS = Path.of("../docs");
  private static final String IPV4 = "(?<![\\d.])((?:\\d{1,3}\\.){3}\\d{1,3})(?!\\.?\\d)";

  @Test
  void theReadmeListsEveryPage() throws IOException {
    List<String> listed = found("(?m)^\\| \\[[^]]+]\\(docs/([^)]+)\\)", Files.readString(README));

    assertThat(listed)
        .containsExactlyInAnyOrderElementsOf(
            files(DOCS, ".*\\.md").stream().map(page -> page.getFileName().toString()).toList());
  }

  @Test
  void everyLinkLeadsToAFileAndToAHeadingInIt() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : pages()) {
      for (String link : found("]\\(([^):]+)\\)", prose(page))) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        if (!Files.exists(target) || (parts.length > 1 && !anchors(target).contains(parts[1]))) {
          broken.add(page.getFileName() + ": " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void everyExampleAddressIsInTheGlossary() throws IOException {
    List<String> known = found(IPV4, Files.readString(DOCS.resolve("glossary.md")));
    List<Path> files = new ArrayList<>(pages());
    files.addAll(files(Path.of("../deploy/dist"), ".*"));
    files.add(Path.of("src/main/resources/reference.conf"));

    for (Path file : files) {
      assertThat(found(IPV4, Files.readString(file)))
          .as("%s", file)
          .filteredOn(address -> !address.startsWith("127.") && !address.equals("0.0.0.0"))
          .isSubsetOf(known);
    }
  }

  /** As GitHub makes them. */
  private static List<String> anchors(Path page) throws IOException {
    return found("(?m)^#+ (.*)", prose(page)).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static String prose(Path page) throws IOException {
    return Files.readString(page).replaceAll("(?s)```.*?```", "");
  }

  private static List<Path> pages() throws IOException {
    return Stream.concat(Stream.of(README), files(DOCS, ".*\\.md").stream()).toList();
  }

  private static List<Path> files(Path folder, String pattern) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      return tree.filter(file -> Files.isRegularFile(file) && file.toString().matches(pattern))
          .toList();
    }
  }

  private static List<String> found(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }
}

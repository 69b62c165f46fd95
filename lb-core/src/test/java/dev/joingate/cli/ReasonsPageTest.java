package dev.joingate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.joingate.admin.Manual;
import dev.joingate.admin.Status;
import dev.joingate.admission.Reason;
import dev.joingate.pools.PoolReason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds docs/reasons.md to the code, and the status to pointing there. */
final class ReasonsPageTest {
  private static final String NOW = "2027-01-01T00:00:00Z";

  static List<String> reasons() {
    return Stream.concat(
            Stream.of(Reason.values()).map(Reason::id),
            Stream.of(PoolReason.values()).map(PoolReason::id))
        .distinct()
        .toList();
  }

  @Test
  void everyReasonHasOneSectionAndNothingElseHas() throws IOException {
    assertThat(found("(?m)^### (.*)")).containsExactlyInAnyOrderElementsOf(reasons());
  }

  @ParameterizedTest
  @MethodSource("reasons")
  void aReasonIsInTheIndexAndHasAMeaningACommandAndAFix(String reason) throws IOException {
    assertThat(found("(?ms)\\A(.*?)^## ")).singleElement().asString().contains("`" + reason + "`");
    assertThat(found("(?ms)^### " + reason + "\n(.*?)(?=^#|\\z)"))
        .singleElement()
        .asString()
        .matches(
            "(?s)\n\\*\\*Means:\\*\\* \\S.*"
                + "\n\\*\\*Confirm:\\*\\*.*\n```sh\n\\w.*\n```\n.*"
                + "\n\\*\\*Fix:\\*\\*\\s+\\S.*");
  }

  @Test
  void everyJoingateCommandOnThePageParses() throws IOException {
    List<String> calls = found("`(?:sh\n)?joingate ([^`]+)`");

    assertThat(calls).hasSizeGreaterThan(reasons().size());
    for (String call : calls) {
      String[] words = call.strip().split("\\s+");
      assertThatCode(() -> Main.commandLine(words).parseArgs(words))
          .as(call)
          .doesNotThrowAnyException();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "admitted, ready, admitted, ready, false",
    "out, etcd-only, admitted, ready, false",
    "out, etcd-learner, admitted, ready, true",
    "late, last-resort, admitted, ready, true",
    "draining, drained, admitted, ready, true",
    "admitted, ready, out, check-failed, true"
  })
  void theStatusEndsWithThePageWhileAServerNeedsExplaining(
      String state, String reason, String poolState, String poolReason, boolean points) {
    Status.ServerStatus server =
        new Status.ServerStatus(
            "192.0.2.1",
            "192.0.2.1",
            "m1",
            List.of(),
            "configured",
            Map.of(),
            Map.of("api", new Status.Standing(state, reason, "", NOW, 0)));
    Status.PoolServerStatus worker =
        new Status.PoolServerStatus("192.0.2.31", "w1", poolState, poolReason, "", NOW, 0);
    Status status =
        new Status(
                "1",
                NOW,
                "rke2",
                true,
                new Status.Joining(true, ""),
                null,
                Map.of(),
                List.of(server),
                List.of(),
                List.of())
            .onHost(
                null,
                Map.of(
                    "https", new Status.PoolStatus("", true, 1, 0, 1, Map.of(), List.of(worker))));

    String text = StatusTable.ofDaemon(status);

    if (points) {
      assertThat(text)
          .endsWith("\n\nWhat each reason means, and its fix: " + Manual.installed().reasons());
    } else {
      assertThat(text).doesNotContain("reasons.md");
    }
  }

  private static List<String> found(String pattern) throws IOException {
    return Pattern.compile(pattern)
        .matcher(Files.readString(Path.of("../docs/reasons.md")))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}

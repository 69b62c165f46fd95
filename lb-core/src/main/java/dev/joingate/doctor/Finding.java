package dev.joingate.doctor;

import dev.joingate.probes.Text;
import java.util.List;

/** One thing that is wrong. All its text is bounded and safe to print. */
public record Finding(
    String id, String severity, String summary, List<String> evidence, List<Step> fix) {
  private static final int MOST_EVIDENCE = 10;
  private static final int LONGEST = 500;

  public Finding {
    summary = Text.printable(summary, LONGEST);
    evidence =
        evidence.stream().limit(MOST_EVIDENCE).map(line -> Text.printable(line, LONGEST)).toList();
    fix = List.copyOf(fix);
  }

  public boolean isError() {
    return severity.equals(Severity.ERROR.id());
  }
}

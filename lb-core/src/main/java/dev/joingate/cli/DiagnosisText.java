package dev.joingate.cli;

import dev.joingate.admin.Manual;
import dev.joingate.doctor.Diagnosis;
import dev.joingate.doctor.Finding;
import dev.joingate.doctor.Step;
import dev.joingate.doctor.Unchecked;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Doctor's report for a terminal. A command stands alone on its line, ready to copy. */
final class DiagnosisText {
  private DiagnosisText() {}

  static String of(Diagnosis diagnosis) {
    List<String> lines = new ArrayList<>();
    for (Finding finding : diagnosis.findings()) {
      lines.add(
          "%s %s: %s"
              .formatted(
                  finding.severity().toUpperCase(Locale.ROOT), finding.id(), finding.summary()));
      finding.evidence().forEach(evidence -> lines.add("  - " + evidence));
      String lead = "  Fix: ";
      for (Step step : finding.fix()) {
        lines.add(lead + step.text());
        step.commands().forEach(command -> lines.add("         " + command));
        lead = " ".repeat(lead.length());
      }
      lines.add("");
    }
    if (!diagnosis.unchecked().isEmpty()) {
      lines.add("Not checked:");
      for (Unchecked one : diagnosis.unchecked()) {
        lines.add("  %s: %s. To check: %s.".formatted(one.id(), one.why(), one.enable()));
      }
      lines.add("");
    }
    if (!diagnosis.findings().isEmpty()) {
      Manual.installed()
          .unusualFolder()
          .ifPresent(folder -> lines.add("On this machine the manual is in " + folder));
    }
    lines.add(diagnosis.summary());
    return String.join("\n", lines);
  }
}

package dev.joingate.doctor;

import dev.joingate.probes.Text;
import java.util.List;

/**
 * Doctor's answer, and the shape of its JSON.
 *
 * @param ok there is no finding or, where a join was asked about, no error
 * @param findings the worst first
 */
public record Diagnosis(
    boolean ok, String summary, List<Finding> findings, List<Unchecked> unchecked) {
  public Diagnosis {
    summary = Text.printable(summary);
    findings = List.copyOf(findings);
    unchecked = List.copyOf(unchecked);
  }
}

package dev.joingate.probes;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An apiserver's answer to {@code /readyz}.
 *
 * @param status the HTTP status, or 0 after a failure
 * @param failingChecks the names on its {@code [-]name failed} lines
 */
public record ApiserverFact(@Nullable Failure failure, int status, List<String> failingChecks)
    implements Fact {
  public ApiserverFact {
    failingChecks = List.copyOf(failingChecks);
  }

  public static ApiserverFact failed(Failure failure) {
    return new ApiserverFact(failure, 0, List.of());
  }
}

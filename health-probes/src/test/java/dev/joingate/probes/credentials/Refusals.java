package dev.joingate.probes.credentials;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.nio.file.Path;

/** What every refusal of a credential file has in common. */
final class Refusals {
  private Refusals() {}

  /** It names the file, the problem and a fix, and quotes no long word that could be a secret. */
  static void assertRefused(CredentialFiles files, Path culprit, String problem) {
    BadCredentials bad =
        catchThrowableOfType(BadCredentials.class, () -> CredentialStore.open(files));
    assertThat(bad).as("a refusal for: " + problem).isNotNull().hasNoCause();
    assertThat(bad.file()).isEqualTo(culprit);
    assertThat(bad.problem()).contains(problem);
    assertThat(bad.fix()).isNotBlank();
    assertThat(
            bad.getMessage()
                .replace(culprit.toString(), "")
                .replace(culprit.getParent().toString(), ""))
        .doesNotContain("hunter2", "\n")
        .doesNotContainPattern("[A-Za-z0-9+/]{20}");
  }
}

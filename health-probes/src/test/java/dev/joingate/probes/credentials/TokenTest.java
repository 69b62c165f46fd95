package dev.joingate.probes.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.testing.TestPki;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TokenTest {
  private static final TestPki CA = TestPki.ca("server-ca");

  @TempDir Path dir;
  private Path ca;
  private String k10;

  @BeforeEach
  void writeCa() throws GeneralSecurityException {
    ca = CA.writeCert(dir.resolve("ca.crt"));
    k10 = k10(CA.certPem().getBytes(UTF_8));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hunter2            | hunter2
          two words          | two words
          HASH::server:pass  | pass
          HASH::node:a:b::c  | a:b::c
          K10::server:pass   | pass
          """)
  void logsInAsNodeWithTheTokensPassword(String token, String password) {
    assertThat(authorization(token.replace("HASH", k10) + "\n")).isEqualTo(basic(password));
  }

  @Test
  void aBootstrapTokenIsABearerToken() {
    String token = "abcdef.0123456789abcdef";

    assertThat(List.of(authorization(token), authorization(k10 + "::" + token)))
        .containsOnly("Bearer " + token);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\ufeff%s\r\n", "\n  %s\t\n\n", "\u00a0%s\u00a0\n", "\u200b%s\u200b"})
  void whatAnEditorPutsAroundATokenIsNoPartOfIt(String saved) {
    assertThat(authorization(saved.formatted(k10 + "::server:pass"))).isEqualTo(basic("pass"));
    assertThat(authorization(saved.formatted("pass"))).isEqualTo(basic("pass"));
  }

  @Test
  void theHashFitsACaThatWasSavedDifferentlyAndTheRootOfABundle() throws GeneralSecurityException {
    TestPki.write(ca, CA.certPem().replace("\n", "\r\n"));
    assertThat(authorization(k10.toUpperCase(Locale.ROOT) + "::server:pass"))
        .isEqualTo(basic("pass"));

    CA.intermediate("issuer").issue().writeChain(ca);
    assertThat(authorization(k10(CA.certificate().getEncoded()) + "::server:pass"))
        .isEqualTo(basic("pass"));
  }

  @Test
  void refusesAnotherClustersToken() {
    TestPki.ca("other").writeCert(ca);

    assertRefused(k10 + "::server:hunter2", "for another cluster");
  }

  @Test
  void refusesWhatIsNoToken() {
    assertRefused("K10abc::server:hunter2", "not of the form");
    assertRefused(k10 + "::hunter2", "not of the form");
    assertRefused(k10 + "::server:", "not of the form");
    assertRefused("hunter2\nhunter2", "more than one line");
  }

  @Test
  void refusesATokenWithTheRestOfItsConfigurationLine() {
    assertRefused("token: " + k10 + "::server:hunter2", "text before");
    assertRefused('"' + k10 + "::server:hunter2\"", "text before");
  }

  @Test
  void aTokenThatArrivesBeforeItsCaIsTakenWithIt() throws GeneralSecurityException {
    CredentialStore store = CredentialStore.open(files(k10 + "::server:old"));
    TestPki next = TestPki.ca("next");

    files(k10(next.certPem().getBytes(UTF_8)) + "::server:new");
    store.refresh();
    assertThat(store.token().value().authorization()).isEqualTo(basic("old"));

    next.writeCert(ca);
    store.refresh();
    assertThat(store.token().value().authorization()).isEqualTo(basic("new"));
    assertThat(store.state().problems()).isEmpty();
    assertThat(store.token().toString()).doesNotContain("new", "Basic");
  }

  private CredentialFiles files(String token) {
    return new CredentialFiles(
        new CredentialFiles.Pem(ca, null, null), null, TestPki.write(dir.resolve("token"), token));
  }

  private String authorization(String token) {
    return CredentialStore.open(files(token)).token().value().authorization();
  }

  private void assertRefused(String token, String problem) {
    Refusals.assertRefused(files(token), dir.resolve("token"), problem);
  }

  private static String basic(String password) {
    return "Basic " + Base64.getEncoder().encodeToString(("node:" + password).getBytes(UTF_8));
  }

  private static String k10(byte[] hashed) throws GeneralSecurityException {
    return "K10" + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(hashed));
  }
}

package dev.joingate.probes.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.testing.LogCapture;
import dev.joingate.probes.testing.TestPki;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class KubeconfigTest {
  private static final TestPki CA = TestPki.ca("ca");
  private static final TestPki ADMIN = CA.leaf("admin").issue();
  private static final String INLINE_CA = "certificate-authority-data: " + base64(CA.certPem());
  private static final String INLINE_USER =
      "client-certificate-data: "
          + base64(ADMIN.chainPem())
          + "\n    client-key-data: "
          + base64(ADMIN.keyPem());

  @TempDir Path dir;

  @Test
  void readsInlineData() {
    Identity identity = load("\ufeff" + kubeconfig(INLINE_CA, INLINE_USER).replace("\n", "\r\n"));

    assertThat(identity.authority().trust().getAcceptedIssuers()).containsExactly(CA.certificate());
    assertThat(identity.certificate().chain()).isEqualTo(ADMIN.chain());
    assertThat(identity.bearer()).isNull();
  }

  @Test
  void findsFilesBesideTheKubeconfigAndFollowsTheirChanges() {
    CA.writeCert(dir.resolve("pki/ca.crt"));
    TestPki.write(dir.resolve("token"), "first\n");
    CredentialStore store =
        CredentialStore.open(
            files(kubeconfig("certificate-authority: pki/ca.crt", "tokenFile: ./token")));
    assertThat(store.apiserver().value().bearer().authorization()).isEqualTo("Bearer first");

    TestPki.write(dir.resolve("token"), "second\n");
    store.refresh();
    assertThat(store.apiserver().value().bearer().authorization()).isEqualTo("Bearer second");
  }

  @ParameterizedTest
  @ValueSource(strings = {"abc.def", "007", "1e3", "0x1F", "True"})
  void takesATokenAsItIsWritten(String token) {
    assertThat(load(kubeconfig(INLINE_CA, "token: " + token)).bearer().authorization())
        .isEqualTo("Bearer " + token);
  }

  @Test
  void takesTheCurrentContextOfAJsonFile() {
    String json =
        """
        {"current-context": "b",
        \t"contexts": [{"name": "a", "context": {"cluster": "c", "user": "a"}}, {"name": "b", "context": {"cluster": "c", "user": "b"}}],
         "clusters": [{"name": "c", "cluster": {"certificate-authority-data": "%s"}}],
         "users": [{"name": "a", "user": {"exec": {}}}, {"name": "b", "user": {"token": "right"}}]}
        """
            .formatted(base64(CA.certPem()));

    assertThat(load(json).bearer().authorization()).isEqualTo("Bearer right");
    assertRefused(json.replace("\"current-context\": \"b\",", ""), "several contexts");
  }

  @Test
  void aUserMayBeAnonymous() {
    assertThat(load(kubeconfig(INLINE_CA, "{}")).certificate()).isNull();
    assertThat(load(kubeconfig(INLINE_CA, "{}").replace("    user: admin\n", "")).certificate())
        .isNull();
  }

  @Test
  void nullAndEmptyFieldsCountAsAbsent() {
    Identity identity =
        load(
            kubeconfig(
                INLINE_CA,
                INLINE_USER
                    + "\n    exec: null\n    username: \"\"\n    token:\n    tokenFile: ~"));

    assertThat(identity.certificate()).isNotNull();
    assertThat(identity.bearer()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          exec: {command: hunter2}         | logs in with exec
          auth-provider: {name: oidc}      | logs in with auth-provider
          {username: a, password: hunter2} | logs in with username
          client-key-data: DATA+OMITTED    | left out by kubectl
          client-key-data: hunter2!        | not base64
          client-key-data: aHVudGVyMg==    | no client-certificate
          client-key: LS0tLShunter2        | a credential, not a path
          tokenFile: eyJhunter2            | a credential, not a path
          token: hunter2 hunter2           | no bearer token
          token: [hunter2]                 | not a single value
          token: hunter2: x                | not valid YAML at line 17
          tokn: hunter2                    | no client certificate or token
          """)
  void refusesAUserThatItCannotBe(String user, String problem) {
    assertRefused(kubeconfig(INLINE_CA, user), problem);
  }

  @Test
  void neverSkipsVerification() {
    assertRefused(kubeconfig("insecure-skip-tls-verify: true", INLINE_USER), "always verifies");
  }

  @Test
  void refusesWhatIsNoKubeconfig() {
    assertRefused(ADMIN.keyPem(), "not a kubeconfig");
    assertRefused("[".repeat(100_000), "nested too deeply");
    assertRefused("{\"hunter2\": ", "not valid");
    assertRefused("a: &a [x]\nb: [" + "*a,".repeat(100) + "]", "not valid");
  }

  @Test
  void aFileThatIsCutShortNeverPassesForAnAnonymousUser() {
    CA.writeCert(dir.resolve("ca.crt"));
    ADMIN.writeCert(dir.resolve("admin.crt"));
    ADMIN.writeKey(dir.resolve("admin.key"));
    String whole =
        kubeconfig(
            "certificate-authority: ca.crt",
            "client-certificate: admin.crt\n    client-key: admin.key");
    CredentialStore store = CredentialStore.open(files(whole));
    Identity before = store.apiserver().value();

    try (LogCapture log = new LogCapture()) {
      for (int length = 0; length < whole.strip().length(); length++) {
        files(whole.substring(0, length));
        store.refresh();
        assertThat(store.apiserver().value()).as(whole.substring(0, length)).isSameAs(before);
      }
      assertThat(log.lines()).allMatch(line -> line.startsWith("WARNING Keeping the old"));
    }
  }

  /** In the order in which kubectl writes it. */
  private static String kubeconfig(String cluster, String user) {
    return """
    apiVersion: v1
    clusters:
    - cluster:
        %s
        server: https://192.0.2.1:6443
      name: home
    contexts:
    - context:
        cluster: home
        user: admin
      name: default
    current-context: default
    kind: Config
    users:
    - name: admin
      user:
        %s
    """
        .formatted(cluster, user);
  }

  private CredentialFiles files(String text) {
    return new CredentialFiles(
        new CredentialFiles.Kubeconfig(TestPki.write(dir.resolve("admin.conf"), text)), null, null);
  }

  private Identity load(String text) {
    return CredentialStore.open(files(text)).apiserver().value();
  }

  private void assertRefused(String text, String problem) {
    Refusals.assertRefused(files(text), dir.resolve("admin.conf"), problem);
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}

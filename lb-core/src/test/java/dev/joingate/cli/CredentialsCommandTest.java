package dev.joingate.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.config.CredentialsDir;
import dev.joingate.config.Distribution;
import dev.joingate.config.Installation;
import dev.joingate.config.Machine;
import dev.joingate.config.SettingsLoader;
import dev.joingate.probes.credentials.CredentialFiles.Pem;
import dev.joingate.probes.credentials.CredentialStore;
import dev.joingate.probes.credentials.Identity;
import dev.joingate.probes.testing.TestPki;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CredentialsCommandTest {
  private static final Instant NOW = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  private static final Duration YEAR = Duration.ofDays(365);

  private final StringWriter said = new StringWriter();
  private final TestPki etcdCa = TestPki.ca("etcd-ca");
  @TempDir Path root;

  /** Every CA's file also holds its key, which must stay behind. */
  private Installation install(Distribution distribution, TestPki ca, TestPki.KeyFormat format) {
    Installation server = Installation.standard(distribution, new Machine(root, Map.of(), "m1"));
    TestPki.write(server.serverCa(), ca.chainPem() + ca.keyPem());
    TestPki.write(server.clientCa().ca(), ca.chainPem() + ca.keyPem());
    ca.writeKey(requireNonNull(server.clientCa().key()), format);
    TestPki client = etcdCa.leaf("etcd-client").issue();
    TestPki.write(server.etcd().ca(), etcdCa.keyPem() + etcdCa.certPem());
    TestPki.write(requireNonNull(server.etcd().cert()), client.chainPem() + etcdCa.keyPem());
    TestPki.write(requireNonNull(server.etcd().key()), client.keyPem() + etcdCa.keyPem());
    return server;
  }

  private Installation install(Distribution distribution) {
    return install(distribution, TestPki.ca("ca"), TestPki.KeyFormat.SEC1);
  }

  private int run(Installation server, String... more) {
    Stream<String> common =
        Stream.of(
            "credentials",
            "--out",
            root.resolve("out").toString(),
            "--distribution",
            server.distribution().id(),
            "--data-dir",
            server.dataDir().toString());
    return Main.run(
        new PrintWriter(said),
        new PrintWriter(said),
        Stream.concat(common, Stream.of(more)).toArray(String[]::new));
  }

  private CredentialStore load(Distribution distribution, String more) {
    String text =
        "distribution = " + distribution.id() + "\nservers = [m1]\ncredentials.dir = out\n" + more;
    return CredentialStore.open(
        SettingsLoader.parse(text, root.resolve("joingate.conf")).credentials());
  }

  private List<X509Certificate> chain(CredentialStore store) {
    return requireNonNull(requireNonNull(store.apiserver().value()).certificate()).chain();
  }

  @ParameterizedTest
  @CsvSource({"RKE2,SEC1", "K3S,SEC1", "KUBEADM,PKCS1", "KUBESPRAY,PKCS8"})
  void signsAUserInNoGroupAndCopiesNoCaKey(Distribution distribution, TestPki.KeyFormat format)
      throws GeneralSecurityException {
    TestPki ca =
        format == TestPki.KeyFormat.SEC1 ? TestPki.ca("ca") : TestPki.root("ca").rsa().issue();
    CredentialSet set =
        CredentialSet.collect(install(distribution, ca, format), Duration.ofDays(1), true, NOW);
    set.items()
        .forEach(item -> TestPki.write(root.resolve("out").resolve(item.name()), item.pem()));

    CredentialStore store = load(distribution, "");
    assertThat(store.state().problems()).isEmpty();
    Identity etcd = requireNonNull(store.etcd().value());
    assertThat(
            requireNonNull(etcd.certificate()).chain().get(0).getSubjectX500Principal().getName())
        .isEqualTo("CN=etcd-client");
    X509Certificate leaf = chain(store).get(0);
    leaf.verify(ca.certificate().getPublicKey());
    assertThat(leaf.getSubjectX500Principal().getName()).matches("CN=joingate-probe-[0-9a-f]{16}");
    assertThat(leaf.getExtendedKeyUsage()).containsExactly("1.3.6.1.5.5.7.3.2");
    assertThat(leaf.getBasicConstraints()).isEqualTo(-1);
    assertThat(leaf.getNotAfter().toInstant()).isEqualTo(NOW.plus(Duration.ofDays(1)));
    assertThat(set.items())
        .hasSize(6)
        .allSatisfy(
            item ->
                assertThat(item.pem().split("BEGIN [A-Z ]*PRIVATE KEY", -1))
                    .hasSize(item.name().endsWith(".key") ? 2 : 1));
  }

  @Test
  void writesPrivateFilesAndReplacesThemOnlyWhenForced() throws IOException {
    Installation server = install(Distribution.RKE2);
    assertThat(run(server)).isZero();
    assertThat(said.toString()).contains("every Secret included").doesNotContain("BEGIN");
    Path out = root.resolve("out");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(out)))
        .isEqualTo("rwx------");
    assertThat(out.toFile().list()).containsExactlyInAnyOrderElementsOf(CredentialSet.NAMES);
    for (String name : CredentialSet.NAMES) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(out.resolve(name))))
          .isEqualTo("rw-------");
    }
    List<X509Certificate> first = chain(load(Distribution.RKE2, ""));

    assertThat(run(server)).isEqualTo(2);
    assertThat(said.toString()).contains("--force");
    assertThat(chain(load(Distribution.RKE2, ""))).isEqualTo(first);

    assertThat(run(server, "--force", "--no-etcd")).isZero();
    assertThat(chain(load(Distribution.RKE2, "datastore = external"))).isNotEqualTo(first);
    assertThat(out.toFile().list()).hasSize(3);
  }

  @Test
  void theCertificateEndsWithItsRootAndCarriesTheIntermediate() {
    Instant end = NOW.plus(Duration.ofDays(40));
    TestPki ca =
        TestPki.root("root").valid(NOW.minus(YEAR), end).issue().intermediate("client-ca").issue();
    assertThat(run(install(Distribution.K3S, ca, TestPki.KeyFormat.SEC1))).isZero();
    List<X509Certificate> chain = chain(load(Distribution.K3S, ""));
    assertThat(chain.get(0).getNotAfter().toInstant()).isEqualTo(end);
    assertThat(chain).hasSize(2).endsWith(ca.certificate());
    assertThat(said.toString()).contains("ends early");
  }

  @Test
  void anExpiredCaSignsNothing() {
    TestPki ca = TestPki.root("ca").valid(NOW.minus(YEAR), NOW.minusSeconds(60)).issue();
    assertThat(run(install(Distribution.RKE2, ca, TestPki.KeyFormat.SEC1))).isEqualTo(1);
    assertThat(said.toString()).contains("client-ca.crt expired at");
    assertThat(root.resolve("out")).doesNotExist();
  }

  @Test
  void kubeadmWithoutEtcdOrItsCaKeyGivesTheCaAlone() throws IOException {
    Installation server = install(Distribution.KUBEADM);
    Pem etcd = server.etcd();
    for (Path file : Arrays.asList(etcd.cert(), etcd.key(), server.clientCa().key())) {
      Files.delete(requireNonNull(file));
    }
    assertThat(run(server)).isZero();
    assertThat(said.toString()).contains("anonymously", "datastore = external");
    assertThat(root.resolve("out").toFile().list()).containsExactly(CredentialsDir.APISERVER_CA);
    assertThat(load(Distribution.KUBEADM, "datastore = external").apiserver().value()).isNotNull();
  }

  @Test
  void halfAnEtcdPairOrACaInItsPlaceWritesNothing() throws IOException {
    Installation server = install(Distribution.RKE2);
    Path key = requireNonNull(server.etcd().key());
    Files.delete(key);
    assertThat(run(server)).isEqualTo(1);
    etcdCa.writeCert(requireNonNull(server.etcd().cert()));
    etcdCa.writeKey(key);
    assertThat(run(server)).isEqualTo(2);
    assertThat(run(server, "--days", "0")).isEqualTo(2);
    assertThat(said.toString())
        .contains("client.key does not exist", "a CA's key is never copied", "--days is 0");
    assertThat(root.resolve("out")).doesNotExist();
  }
}

package dev.joingate.probes.credentials;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.testing.LogCapture;
import dev.joingate.probes.testing.TestPki;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class CredentialStoreTest {
  private static final TestPki CA = TestPki.ca("ca");
  private static final TestPki OLD = CA.leaf("old").issue();
  private static final TestPki NEW = CA.leaf("new").issue();

  @TempDir Path dir;
  private final LogCapture log = new LogCapture();
  private Instant now = Instant.now();

  @AfterEach
  void stopCapturing() {
    log.close();
  }

  @Test
  void waitsForFilesThatAreAbsentOrEmpty() {
    TestPki.write(dir.resolve("live/client.crt"), "\n");
    CredentialStore store = open();
    assertThat(store.state().loaded()).isFalse();
    assertThat(store.state().problems().get(0))
        .contains("ca.crt does not exist", "client.crt is empty", "client.key does not exist");
    assertThat(store.refresh()).isFalse();

    write("live", OLD);

    assertThat(store.refresh()).isTrue();
    assertThat(store.state().loaded()).isTrue();
    assertThat(store.state().problems()).isEmpty();
    assertUses(store, OLD);
  }

  @Test
  void aHalfWrittenPairLeavesTheOldOneInUseAndWarnsOnce() {
    write("live", OLD);
    CredentialStore store = open();

    NEW.writeCert(dir.resolve("live/client.crt"));
    store.refresh();
    assertThat(store.refresh()).isFalse();
    assertUses(store, OLD);
    assertThat(store.state().loaded()).isTrue();
    assertThat(log.lines())
        .singleElement()
        .asString()
        .contains("Keeping the old", "does not match");

    for (int length = 0; length < NEW.keyPem().strip().length(); length += 7) {
      TestPki.write(dir.resolve("live/client.key"), NEW.keyPem().substring(0, length));
      store.refresh();
      assertUses(store, OLD);
    }

    NEW.writeKey(dir.resolve("live/client.key"));
    store.refresh();
    assertUses(store, NEW);
    assertThat(store.state().problems()).isEmpty();
    assertThat(log.lines()).noneMatch(line -> line.contains(NEW.keyPem().substring(40, 60)));
  }

  @Test
  void aDeletedFileLeavesTheOldOneInUse() throws IOException {
    write("live", OLD);
    CredentialStore store = open();

    Files.delete(dir.resolve("live/client.key"));
    store.refresh();

    assertUses(store, OLD);
    assertThat(store.state().problems()).singleElement().asString().contains("does not exist");
  }

  @Test
  void seesARewriteOfTheSameSizeAndTime() throws IOException {
    write("live", OLD);
    CredentialStore store = open();
    Path token = dir.resolve("live/token");
    FileTime written = Files.getLastModifiedTime(token);
    Token before = store.token().value();

    Files.setLastModifiedTime(TestPki.write(token, "bbbb"), written);

    assertThat(store.refresh()).isTrue();
    assertThat(store.token().value().authorization()).isNotEqualTo(before.authorization());
  }

  @Test
  void seesASwappedLinkAsKubernetesMountsSecrets() throws IOException {
    Path live = Files.createSymbolicLink(dir.resolve("live"), write("v1", OLD));
    CredentialStore store = open();

    Files.move(
        Files.createSymbolicLink(dir.resolve("next"), write("v2", NEW)),
        live,
        StandardCopyOption.ATOMIC_MOVE);
    store.refresh();

    assertUses(store, NEW);
  }

  @Test
  void warnsDailyFromThirtyDaysBeforeAnExpiry() {
    Instant end = now.truncatedTo(ChronoUnit.SECONDS).plus(Duration.ofDays(100));
    write("live", CA.leaf("brief").valid(now, end).issue());
    CredentialStore store = open();
    Instant first = end.minus(Duration.ofDays(30));

    assertThat(warningsAt(first.minusSeconds(1), store)).isZero();
    assertThat(warningsAt(first, store)).isOne();
    assertThat(warningsAt(first.plus(Duration.ofHours(23)), store)).isOne();
    assertThat(warningsAt(first.plus(Duration.ofHours(24)), store)).isEqualTo(2);
    assertThat(warningsAt(end.plusSeconds(1), store)).isEqualTo(3);
    assertThat(log.lines().get(0))
        .contains("apiserver client certificate", "client.crt expires at " + end);
    assertThat(log.lines().get(2)).contains("expired at " + end);
  }

  @Test
  void aRetiredCaInABundleIsNoCauseForWarning() {
    write("live", OLD);
    TestPki retired = TestPki.root("retired").valid(Instant.EPOCH, now.minusSeconds(60)).issue();
    TestPki.write(dir.resolve("live/ca.crt"), retired.certPem() + CA.certPem());

    assertThat(warningsAt(now, open())).isZero();
  }

  private int warningsAt(Instant time, CredentialStore store) {
    now = time;
    store.refresh();
    return log.lines().size();
  }

  private Path write(String folder, TestPki client) {
    Path into = dir.resolve(folder);
    CA.writeCert(into.resolve("ca.crt"));
    client.writeCert(into.resolve("client.crt"));
    client.writeKey(into.resolve("client.key"));
    TestPki.write(into.resolve("token"), "aaaa");
    return into;
  }

  private CredentialStore open() {
    Path live = dir.resolve("live");
    CredentialFiles.Pem pem =
        new CredentialFiles.Pem(
            live.resolve("ca.crt"), live.resolve("client.crt"), live.resolve("client.key"));
    return new CredentialStore(new CredentialFiles(pem, null, live.resolve("token")), () -> now);
  }

  private static void assertUses(CredentialStore store, TestPki client) {
    assertThat(store.apiserver().value().certificate().chain())
        .containsExactly(client.certificate());
  }
}

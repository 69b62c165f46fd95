package dev.joingate.probes.nodes;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.Failure;
import dev.joingate.probes.NodeList;
import dev.joingate.probes.NodesFact;
import dev.joingate.probes.Target;
import dev.joingate.probes.credentials.CredentialFiles;
import dev.joingate.probes.credentials.CredentialStore;
import dev.joingate.probes.credentials.Identity;
import dev.joingate.probes.testing.FakeNodes;
import dev.joingate.probes.testing.TestPki;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class NodeReaderTest {
  private static final TestPki CA = TestPki.ca("ca");
  private static final Duration LONG = Duration.ofSeconds(30);
  private static final String WORKER = "{\"metadata\":{\"name\":\"w\"},\"spec\":{}}";

  @AutoClose
  private final FakeNodes server = new FakeNodes(CA.leaf("api").names("kubernetes").issue());

  @TempDir Path dir;

  @BeforeEach
  void start() {
    server.start("127.0.0.1", 0);
  }

  @Test
  void pagesThroughALongListAndKeepsOnlyTheServersAndAFewNames() {
    server.pages.addAll(
        Collections.nCopies(20, String.join(",", Collections.nCopies(250, WORKER))));
    server.pages.add(
        """
        {"metadata":{"name":"m1\\u001b","labels":{"node-role.kubernetes.io/master":""},
          "annotations":{"etcd.k3s.cattle.io/node-name":"m1-0000abcd"}},
         "spec":{"providerID":"k3s://m1",
          "taints":[{"key":"node.cloudprovider.kubernetes.io/uninitialized"}]},
         "status":{"addresses":[{"type":"InternalIP","address":"192.0.2.1"}]}}\
        """);
    assertThat(read().list())
        .isEqualTo(
            new NodeList(
                5001,
                List.of(
                    new NodeList.ServerNode(
                        "m1?", List.of("192.0.2.1"), true, false, "m1-0000abcd")),
                new NodeList.Sample(1, List.of("m1?")),
                new NodeList.Sample(5000, Collections.nCopies(5, "w")),
                null));
    assertThat(server.requests()).hasSize(21).allMatch(seen -> seen.path().contains("limit=250"));
  }

  @ParameterizedTest
  @CsvSource({"200, true", "404, false", "403,"})
  void withNoProviderIdsItLooksForACloudControllersLease(int status, @Nullable Boolean found) {
    server.pages.add(WORKER);
    server.statusByPathEnd.put("/k3s-cloud-controller-manager", status);
    assertThat(requireNonNull(read().list()).cloudController()).isEqualTo(found);
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "{}", "{\"metadata\":[]}", "{\"metadata\":{\"name\":\"w"})
  void halfAListIsNoList(String secondPage) {
    server.pages.addAll(List.of(WORKER, secondPage));
    assertThat(requireNonNull(read().failure()).detail()).endsWith("sent no whole list of Nodes");
  }

  @Test
  void aRefusalIsOurCredentialsFault() {
    server.statusByPathEnd.put("", 403);
    assertThat(requireNonNull(read().failure()).kind())
        .isEqualTo(Failure.Kind.CREDENTIALS_REJECTED);
  }

  @Test
  void aServerOfAnotherCaIsAskedNothing() {
    server.present(TestPki.ca("other").leaf("api").names("kubernetes").issue());
    assertThat(requireNonNull(read().failure()).kind())
        .isEqualTo(Failure.Kind.UNTRUSTED_CERTIFICATE);
    assertThat(server.requests()).isEmpty();
  }

  private NodesFact read() {
    CredentialFiles.Pem pem = new CredentialFiles.Pem(CA.writeCert(dir.resolve("ca")), null, null);
    Identity identity =
        CredentialStore.open(new CredentialFiles(pem, null, null)).apiserver().value();
    return NodeReader.read(
        new Target(server.address(), List.of(), LONG), requireNonNull(identity), LONG);
  }
}

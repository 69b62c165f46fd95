package dev.joingate.config;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code joingate sidecar} finds on a server. */
class DetectionTest {
  private static final String RKE2 = "etc/rancher/rke2/config.yaml";
  private static final String K3S_UNIT = "etc/systemd/system/k3s.service";
  private static final String APISERVER = "etc/kubernetes/manifests/kube-apiserver.yaml";

  private Sandbox box;

  @BeforeEach
  void prepare(@TempDir Path root) {
    box = new Sandbox(root);
  }

  @ParameterizedTest
  @CsvSource({
    "usr/local/bin/rke2, RKE2, var/lib/rancher/rke2/server/tls/etcd/client.crt",
    "etc/rancher/k3s/config.yaml, K3S, var/lib/rancher/k3s/server/tls/etcd/client.crt",
    "usr/bin/kubeadm, KUBEADM, etc/kubernetes/pki/etcd/healthcheck-client.crt",
    "etc/ssl/etcd/ssl/node-m1.pem, KUBESPRAY, etc/ssl/etcd/ssl/node-m1.pem"
  })
  void aDistributionIsFoundBeforeItHasRun(String sign, Distribution distribution, String etcd) {
    box.write(sign, "");

    Settings settings = sidecar(null);

    assertThat(settings.distribution()).isEqualTo(distribution);
    assertThat(settings.originOf(box.root().resolve(etcd)).key())
        .isEqualTo("credentials.etcd.cert");
    assertThat(settings.bound()).isEmpty();
    assertThat(requireNonNull(settings.checks().bind()).getPort()).isEqualTo(9351);
  }

  @Test
  void aServersCaOutweighsLeftoversAndTwoAreAnError() {
    box.write("usr/local/bin/k3s", "");
    box.write("etc/kubernetes/manifests/x.yaml", "");
    box.write("var/lib/rancher/rke2/server/tls/server-ca.crt", "");
    assertThat(sidecar(null).distribution()).isEqualTo(Distribution.RKE2);

    box.write("etc/kubernetes/pki/ca.crt", "");
    assertThat(box.refusal(() -> sidecar(null))).contains("rke2 and kubeadm", "--distribution");
  }

  @Test
  void aMachineThatIsNoServerIsToldWhatToGive() {
    assertThat(box.refusal(() -> sidecar(null))).contains("is installed here", "--data-dir");
  }

  @ParameterizedTest
  @CsvSource({
    "data, data/server/tls/client-k3s-controller.crt, K3S, data/server/tls/server-ca.crt",
    "srv/rke2, unrelated, RKE2, srv/rke2/server/tls/server-ca.crt",
    "data, data/pki/ca.crt, KUBEADM, data/pki/ca.crt",
    "data, data/ssl/ca.crt, KUBESPRAY, data/ssl/ca.crt"
  })
  void aDataDirIsRecognised(String dir, String sign, Distribution distribution, String ca) {
    box.write(sign, "");

    Settings settings = sidecar(box.root().resolve(dir));

    assertThat(settings.distribution()).isEqualTo(distribution);
    assertThat(settings.originOf(box.root().resolve(ca)).key())
        .isEqualTo("credentials.apiserver.ca");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        RKE2 + "|data-dir: /srv/data",
        K3S_UNIT + "|ExecStart=k3s server '--data-dir' \\~\t'/srv/data' \\",
        K3S_UNIT + ".env|K3S_DATA_DIR='/srv/data'"
      })
  void aDataDirThatTheServerNamesNeedsNoFlag(String file, String text) {
    install(file, text);

    assertThat(Detection.find(null, null, box.machine()).dataDir())
        .isEqualTo(box.root().resolve("srv/data"));
  }

  /** A tilde stands for a line's end. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        RKE2 + "|token: secret|etcd control-plane",
        RKE2 + "|disable-etcd: true|control-plane",
        RKE2 + "|disable-apiserver: \"True\" # split|etcd",
        RKE2 + "|# disable-etcd: true|etcd control-plane",
        RKE2 + "|disable-etcd: false|etcd control-plane",
        RKE2 + "|datastore-endpoint: ''|etcd control-plane",
        RKE2 + "|datastore-endpoint: https://db.example.net:2379|control-plane",
        RKE2 + "|\uFEFF# ours~disable-etcd: yes~|control-plane",
        RKE2 + "|tls-san: a~tls-san: b~disable-etcd: true|control-plane",
        RKE2 + "|---~disable-etcd: true~---~|control-plane",
        RKE2 + "|disable-etcd: [true|etcd control-plane",
        RKE2 + ".d/50-rancher.yaml|{\"disable-apiserver\": true}|etcd",
        RKE2 + ".d/50-rancher.yaml.bak|disable-etcd: true|etcd control-plane",
        K3S_UNIT + "|ExecStart=k3s server \\~\t'--disable-etcd' \\|control-plane",
        K3S_UNIT + "|ExecStart=k3s server --disable-etcd=\"false\"|etcd control-plane",
        K3S_UNIT + "|ExecStart=k3s server --disable-apiserver-lb|etcd control-plane",
        K3S_UNIT + "|ExecStart=k3s '--datastore-endpoint=' \\~ '--debug'|etcd control-plane",
        K3S_UNIT + ".env|K3S_DATASTORE_ENDPOINT='mysql://db'|control-plane",
        K3S_UNIT + ".env|K3S_DATASTORE_ENDPOINT=''|etcd control-plane",
        "var/lib/rancher/k3s/server/db/state.db|sqlite|control-plane",
        APISERVER + "|- --etcd-servers=https://127.0.0.1:2379|etcd control-plane",
        APISERVER + "|- --etcd-servers=https://192.0.2.7:2379|control-plane"
      })
  void aRoleIsDroppedOnlyWhereAFileSaysSo(String file, String text, String roles) {
    install(file, text);

    assertThat(roles(sidecar(null))).isEqualTo(roles);
  }

  @Test
  void aDropInOverridesTheFileWhichMayBeUtf16() throws IOException {
    Files.writeString(box.write(RKE2, ""), "disable-etcd: true", StandardCharsets.UTF_16);
    assertThat(roles(sidecar(null))).isEqualTo("control-plane");

    box.write(RKE2 + ".d/10.yml", "disable-etcd: false");
    assertThat(roles(sidecar(null))).isEqualTo("etcd control-plane");
  }

  @Test
  void aKubesprayHostIsEtcdOnlyUntilItHasAnApiserver() {
    box.write("etc/ssl/etcd/ssl/ca.pem", "");
    box.write("etc/etcd.env", "");
    assertThat(roles(sidecar(null))).isEqualTo("etcd");

    box.write(APISERVER, "- --etcd-servers=https://192.0.2.7:2379");
    assertThat(roles(sidecar(null))).isEqualTo("etcd control-plane");
  }

  @Test
  void theRolesThatWereFoundHoldWithPeersToo() {
    box.write(RKE2, "disable-etcd: true");

    assertThat(roles(sidecar(null, "127.0.0.1", "203.0.113.2"))).isEqualTo("control-plane");
  }

  private void install(String file, String text) {
    box.write(file, text.replace("~", "\r\n"));
    if (file.contains("k3s")) {
      box.write("usr/local/bin/k3s", "");
    }
  }

  private Settings sidecar(@Nullable Path dataDir, String... servers) {
    return SettingsLoader.load(
        new ConfigSource(null, null, List.of(servers), null, new SidecarOptions(dataDir, Map.of())),
        box.machine());
  }

  private static String roles(Settings settings) {
    return settings.servers().get(0).roles().stream()
        .sorted()
        .map(Role::id)
        .collect(Collectors.joining(" "));
  }
}

package dev.joingate.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsLoaderTest {
  private static final Set<Role> BOTH = Set.of(Role.values());
  private Sandbox box;

  @BeforeEach
  void makeMachine(@TempDir Path root) {
    box = new Sandbox(root);
  }

  @Test
  void threeKeysGiveEveryDefault() {
    Settings settings = box.with("");
    assertThat(listeners(settings))
        .containsExactly("api 0.0.0.0:6443 6443", "registration 0.0.0.0:9345 9345");
    assertThat(Addresses.text(settings.adminBind())).isEqualTo("127.0.0.1:9350");
    assertThat(settings.stateDirs())
        .containsExactly(Path.of("/var/lib/joingate"), Path.of("/home/op/.local/state/joingate"));
    assertThat(settings.probing())
        .isEqualTo(
            new Settings.Probing(
                Duration.ofMillis(500), Duration.ofMillis(500), Duration.ofSeconds(5), 2379, 9351));
    assertThat(settings.discovery())
        .isEqualTo(new Settings.Discovering(true, Duration.ofSeconds(10)));
    assertThat(settings.relaying())
        .isEqualTo(
            new Settings.Relaying(
                false,
                Duration.ofSeconds(60),
                Duration.ofSeconds(10),
                50_000,
                0,
                List.of(),
                false));
    assertThat(settings.externalDatastore()).isFalse();
    assertThat(settings.origin("servers.0").place()).isEqualTo(box.file() + ":2");
    assertThat(settings.origin("admin.bind")).isEqualTo(Origin.DEFAULT);
  }

  @Test
  void everyKeyIsRead() {
    Settings settings =
        box.with(
            """
            state-dir = state
            listeners.API { bind = "[::]:8443", server-port = 7443 }
            listeners.a { bind = ":8132", server-port = 8133 }
            admin.bind = "localhost:1"
            probes { interval = 1S, late-after = 2 seconds, timeout = 3s, etcd-port = 4 }
            discovery { enabled = NO, dns-interval = 1m }
            when-unverifiable = " Keep", drain-timeout = 0s, shutdown-timeout = 1.5s
            limits { connections = 5, per-source = 6 }
            proxy-protocol.from = [192.0.2.0/24]
            log.connections = on
            """);
    assertThat(listeners(settings))
        .containsExactly(
            "api [::]:8443 7443", "registration 0.0.0.0:9345 9345", "a 0.0.0.0:8132 8133");
    assertThat(Addresses.text(settings.adminBind())).isEqualTo("127.0.0.1:1");
    assertThat(settings.stateDirs()).containsExactly(box.root().resolve("state"));
    assertThat(settings.probing())
        .isEqualTo(
            new Settings.Probing(
                Duration.ofSeconds(1), Duration.ofSeconds(2), Duration.ofSeconds(3), 4, 9351));
    assertThat(settings.discovery())
        .isEqualTo(new Settings.Discovering(false, Duration.ofMinutes(1)));
    Network range = new Network(Addresses.literal("192.0.2.0").orElseThrow(), 24);
    assertThat(settings.relaying())
        .isEqualTo(
            new Settings.Relaying(
                true, Duration.ZERO, Duration.ofMillis(1500), 5, 6, List.of(range), true));
    assertThat(
            Stream.of("state-dir", "listeners.api.bind", "listeners.a.bind", "admin.bind")
                .map(key -> settings.origin(key).place().replace(box.file().toString(), "")))
        .containsExactly(":4", ":5", ":6", ":7");
  }

  @Test
  void serversComeInEveryForm() {
    Settings settings =
        box.with(
            """
            servers = [
              192.0.2.1, " M2.Example.net. ", "192.0.2.1:7443"
              "2001:DB8:0::1", "[2001:db8::2]:7443"
              { address: m3, name: " M3", roles: [ETCD], ports { Etcd: 1 }, other-addresses: ["::01"] }
            ]
            """);
    assertThat(settings.servers())
        .containsExactly(
            new ServerEntry("192.0.2.1", null, BOTH, Map.of(), List.of()),
            new ServerEntry("m2.example.net", null, BOTH, Map.of(), List.of()),
            new ServerEntry("192.0.2.1", null, BOTH, Map.of("api", 7443), List.of()),
            new ServerEntry("2001:db8::1", null, BOTH, Map.of(), List.of()),
            new ServerEntry("2001:db8::2", null, BOTH, Map.of("api", 7443), List.of()),
            new ServerEntry("m3", "m3", Set.of(Role.ETCD), Map.of("etcd", 1), List.of("::1")));
    assertThat(settings.origin("servers.5").place()).endsWith(":7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"k3s", "KUBEADM", "Kubespray"})
  void onlyRke2HasARegistrationListener(String distribution) {
    assertThat(listeners(box.with("distribution = " + distribution)))
        .containsExactly("api 0.0.0.0:6443 6443");
  }

  @ParameterizedTest
  @CsvSource({"off, false", "false, false", "ON, true", "true, true"})
  void discoveryIsAlsoASwitch(String value, boolean enabled) {
    assertThat(box.with("discovery = " + value).discovery())
        .isEqualTo(new Settings.Discovering(enabled, Duration.ofSeconds(10)));
  }

  @Test
  void anExternalDatastoreLeavesNothingOfEtcd() {
    Settings settings = box.with("datastore = external");
    assertThat(settings.externalDatastore()).isTrue();
    assertThat(settings.credentials().etcd()).isNull();
    assertThat(settings.servers().get(0).roles()).containsExactly(Role.CONTROL_PLANE);
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8, true",
    "UTF-16LE, true",
    "UTF-16BE, true",
    "UTF-16LE, false",
    "UTF-16BE, false",
    "ISO-8859-1, false"
  })
  void encodingAndLineEndsChangeNothing(String charset, boolean bom) throws IOException {
    String text = "# café\n" + Sandbox.BASE;
    Settings plain = box.load(box.write("joingate.conf", text));
    for (String end : List.of("\r\n", "\r", " \t\n")) {
      Files.writeString(
          box.file(), (bom ? "\uFEFF" : "") + text.replace("\n", end), Charset.forName(charset));
      assertThat(box.load(box.file())).isEqualTo(plain);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "admin\n{\n bind =\n \"127.0.0.1:7\" // a: {\n}",
        "\"admin\": {\"bind\": \"127.0.0.1:7\"},",
        "admin.bind = \"\"\"127.0.0.1:7\"\"\" # it's ${a",
        "port = 7\nadmin.bind = \"127.0.0.1:\"${port}",
        "admin = {} { bind = \"127.0.0.1:7\" }",
        "admin.bind = \"127.0.0.1:7\"\nadmin.bind = ${?UNSET}"
      })
  void allOfHoconIsUnderstood(String text) {
    assertThat(Addresses.text(box.with(text).adminBind())).isEqualTo("127.0.0.1:7");
  }

  @Test
  void serversCanBeAppendedOneByOne() {
    String appends =
        IntStream.range(0, 40)
            .mapToObj(n -> "servers += m" + n + "\n")
            .collect(Collectors.joining());
    assertThat(box.with(appends).servers()).hasSize(41);
  }

  @Test
  void anIncludeHasItsOwnFolderAndSeesTheEnvironment() {
    Path inner = box.write("sub/etcd.conf", "\nca = ${NAME}.crt");
    Path outer =
        box.write(
            "joingate.conf",
            Sandbox.BASE + "credentials.etcd { include \"sub/etcd\" }\nstate-dir = ${NAME}");
    Settings settings = new Sandbox(box.root(), Map.of("NAME", "x")).load(outer);
    Path ca = box.root().resolve("sub/x.crt");
    assertThat(settings.credentials().etcd().ca()).isEqualTo(ca);
    assertThat(settings.originOf(ca))
        .isEqualTo(new Settings.Named("credentials.etcd.ca", new Origin(inner + ":2")));
    assertThat(settings.stateDirs()).containsExactly(box.root().resolve("x"));
    assertThat(settings.files()).containsExactly(outer, inner);
  }

  @Test
  void systemPropertiesAndTheRealEnvironmentStayOut() {
    assertThat(box.refusal(() -> box.with("state-dir = ${user.dir}")))
        .contains("${user.dir} is not set");
    assertThat(box.refusal(() -> box.with("state-dir = ${PATH}"))).contains("${PATH} is not set");
  }

  @Test
  void optionsOverrideTheFile() {
    Path file =
        box.write(
            "joingate.conf",
            Sandbox.BASE + "credentials.etcd.ca = old\ncredentials.token-file = t");
    Settings settings =
        SettingsLoader.load(
            new ConfigSource(file, "K3s", List.of("[::1]:7"), Path.of("new")), box.machine());
    assertThat(settings.distribution()).isEqualTo(Distribution.K3S);
    assertThat(settings.servers())
        .containsExactly(new ServerEntry("::1", null, BOTH, Map.of("api", 7), List.of()));
    assertThat(settings.origin("servers.0").place()).isEqualTo("--server");
    assertThat(settings.credentials().etcd().ca())
        .isEqualTo(Path.of("new/etcd-ca.crt").toAbsolutePath());
    assertThat(settings.credentials().tokenFile()).isEqualTo(box.root().resolve("t"));
  }

  @Test
  void theDefaultFileIsReadUnlessOptionsStandInForIt() {
    assertThat(box.refusal(() -> box.load(null)))
        .startsWith("etc/joingate/joingate.conf: the configuration file does not exist");
    Path file = box.write("etc/joingate/joingate.conf", Sandbox.BASE);
    assertThat(box.load(null).files()).containsExactly(file);
    assertThat(
            SettingsLoader.load(
                    new ConfigSource(null, "k3s", List.of("m1"), Path.of("c")), box.machine())
                .files())
        .isEmpty();
    assertThat(
            box.refusal(
                () ->
                    SettingsLoader.load(
                        new ConfigSource(null, "k3s", List.of(), null), box.machine())))
        .startsWith("the command line: servers is not set");
  }

  @Test
  void theDaemonIsFoundWithNoFile() {
    DaemonAddress found =
        SettingsLoader.locate(
            null, new Sandbox(box.root(), Map.of("XDG_STATE_HOME", "/s")).machine());
    assertThat(Addresses.text(found.adminBind())).isEqualTo("127.0.0.1:9350");
    assertThat(found.stateDirs())
        .containsExactly(Path.of("/var/lib/joingate"), Path.of("/s/joingate"));
    assertThat(box.refusal(() -> SettingsLoader.locate(box.file(), box.machine())))
        .contains("joingate.conf does not exist");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "nonsense = 1",
        "servers = [m1:6443]",
        "servers = [",
        "a = ${UNSET}",
        "}",
        "include \"gone\""
      })
  void theDaemonIsFoundWhileTheRestIsBroken(String broken) {
    box.write(
        "joingate.conf", broken + "\nadmin {\n  bind = \"127.0.0.1:7\"\n}\nstate-dir = state\n");
    DaemonAddress found = SettingsLoader.locate(box.file(), box.machine());
    assertThat(Addresses.text(found.adminBind())).isEqualTo("127.0.0.1:7");
    assertThat(found.stateDirs()).containsExactly(box.root().resolve("state"));
  }

  @Test
  void aSidecarNeverAnswersForAConfiguredBalancer() {
    Path sidecars = box.write("etc/joingate/sidecar.conf", "");
    assertThat(adminPorts(null)).containsExactly(9350, 9352);

    Path balancers = box.write("etc/joingate/joingate.conf", Sandbox.BASE);
    assertThat(adminPorts(null)).containsExactly(9350);
    assertThat(adminPorts(balancers)).containsExactly(9350);
    assertThat(adminPorts(sidecars)).containsExactly(9352);
  }

  @Test
  void aBrokenAdminAddressIsNotGuessed() {
    box.write("joingate.conf", "admin.bind = 127.0.0.1:7");
    assertThat(box.refusal(() -> SettingsLoader.locate(box.file(), box.machine())))
        .contains("needs quotes");
  }

  private List<Integer> adminPorts(@Nullable Path file) {
    return SettingsLoader.locateEither(file, box.machine()).stream()
        .map(found -> found.adminBind().getPort())
        .toList();
  }

  private static List<String> listeners(Settings settings) {
    return settings.listeners().stream()
        .map(it -> it.name() + " " + Addresses.text(it.bind()) + " " + it.serverPort())
        .toList();
  }
}

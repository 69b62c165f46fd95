package dev.joingate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.joingate.admin.Json;
import dev.joingate.admin.Status;
import dev.joingate.config.ConfigSource;
import dev.joingate.daemon.Daemon;
import dev.joingate.probes.testing.FakeApiserver;
import dev.joingate.probes.testing.FakeEtcd;
import dev.joingate.probes.testing.FakeServer;
import dev.joingate.probes.testing.FakeSupervisor;
import dev.joingate.probes.testing.TestPki;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import org.awaitility.core.ThrowingRunnable;

/**
 * Three fake RKE2 servers, m1 to m3, with a configuration for a balancer in front of them. Each
 * site has a loopback network of its own, so its ports stay free while nothing listens on them.
 */
public final class Site implements AutoCloseable {
  private static final TestPki CA = TestPki.ca("cluster-ca");
  private static final TestPki CLIENT = CA.leaf("joingate").issue();
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  public final List<FakeApiserver> apiservers = new ArrayList<>();
  public final List<FakeSupervisor> supervisors = new ArrayList<>();
  public final List<FakeEtcd> etcds = new ArrayList<>();
  public final Path dir;
  public final Path config;
  public final InetSocketAddress api;
  public final InetSocketAddress admin;

  private final String network = "127.200." + ThreadLocalRandom.current().nextInt(1, 255) + ".";
  private final Deque<AutoCloseable> owned = new ConcurrentLinkedDeque<>();

  /** What a command printed, and its exit status. */
  public record Ran(int exit, String out, String err) {
    public JsonObject json() {
      return JsonParser.parseString(out).getAsJsonObject();
    }
  }

  public record Page(int status, String body) {}

  Site(Path dir) throws IOException {
    this.dir = dir;
    config = dir.resolve("joingate.conf");
    TestPki certificate = CA.leaf("server").names(host(1), host(2), host(3)).issue();
    for (int n = 1; n <= 3; n++) {
      launch(new FakeApiserver(certificate), n, apiservers);
      launch(new FakeSupervisor(certificate, "rke2", "s3cret"), n, supervisors);
      launch(new FakeEtcd(certificate, 0xc1, n), n, etcds);
    }
    FakeEtcd.cluster(etcds);
    api = freePort(100);
    admin = freePort(101);
    writeCredentials();
    TestPki.write(
        config,
        """
        distribution = rke2
        servers = [
          { address = "%s", name = m1 }
          { address = "%s", name = m2 }
          { address = "%s", name = m3 }
        ]
        credentials {
          apiserver { ca = ca.crt, cert = client.crt, key = client.key }
          etcd { ca = ca.crt, cert = client.crt, key = client.key }
          token-file = token
        }
        state-dir = state
        listeners.api { bind = "%s", server-port = %d }
        listeners.registration { bind = "%s", server-port = %d }
        admin.bind = "%s"
        probes { interval = 100ms, late-after = 4s, etcd-port = %d }
        """
            .formatted(
                host(1),
                host(2),
                host(3),
                text(api),
                apiservers.get(0).port(),
                text(freePort(102)),
                supervisors.get(0).port(),
                text(admin),
                etcds.get(0).port()));
  }

  public String host(int n) {
    return network + n;
  }

  public InetSocketAddress freePort(int n) throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(host(n)))) {
      return (InetSocketAddress) socket.getLocalSocketAddress();
    }
  }

  public static String text(InetSocketAddress address) {
    return address.getAddress().getHostAddress() + ":" + address.getPort();
  }

  public void writeCredentials() {
    CA.writeCert(dir.resolve("ca.crt"));
    CLIENT.writeCert(dir.resolve("client.crt"));
    CLIENT.writeKey(dir.resolve("client.key"));
    TestPki.write(dir.resolve("token"), "s3cret\n");
  }

  /** Changes the configuration file in one step. */
  public void edit(String old, String with) throws IOException {
    String text = Files.readString(config);
    assertThat(text).contains(old);
    Files.move(
        TestPki.write(dir.resolve("draft"), text.replace(old, with)),
        config,
        StandardCopyOption.ATOMIC_MOVE);
  }

  public Daemon start() {
    return own(Daemon.start(ConfigSource.of(config)));
  }

  public Daemon startAndAdmitAll() {
    Daemon daemon = start();
    awaitReasons("ready", "ready", "ready");
    return daemon;
  }

  /** Waits until m1, m2 and m3 have these reasons on every listener. */
  public void awaitReasons(String... reasons) {
    eventually(
        () -> {
          for (String listener : List.of("api", "registration")) {
            assertThat(standings(listener))
                .extracting(Status.Standing::reason)
                .containsExactly(reasons);
          }
        });
  }

  public Status status() throws IOException {
    return Json.LINE.fromJson(get("/v1/status").body(), Status.class);
  }

  public List<Status.Standing> standings(String listener) throws IOException {
    return status().servers().stream().map(server -> server.listeners().get(listener)).toList();
  }

  public Page get(String path) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create("http://" + text(admin) + path)
                .toURL()
                .openConnection(java.net.Proxy.NO_PROXY);
    connection.setReadTimeout((int) TIMEOUT.toMillis());
    int status = connection.getResponseCode();
    try (InputStream body =
        status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
      return new Page(status, new String(body.readAllBytes(), UTF_8));
    }
  }

  /** Runs a command with this site's configuration. */
  public Ran run(String... arguments) {
    return main(
        Stream.concat(Stream.of(arguments), Stream.of("--config", config.toString()))
            .toArray(String[]::new));
  }

  public static Ran main(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exit = Main.run(new PrintWriter(out, true), new PrintWriter(err, true), arguments);
    return new Ran(exit, out.toString(), err.toString());
  }

  /** Starts `joingate run` in a JVM of its own, whose output goes to the file. */
  public Process spawn(Path output, String... jvmOptions) throws IOException {
    return spawn(List.of(), output, jvmOptions);
  }

  /** The same, through a program that becomes the JVM. */
  public Process spawn(List<String> wrapper, Path output, String... jvmOptions) throws IOException {
    return spawn(
        wrapper,
        List.of(jvmOptions),
        Main.class,
        List.of("run", "--config", config.toString()),
        output);
  }

  /** Starts another program of these classes. */
  public Process spawn(Class<?> main, List<String> arguments, Path output) throws IOException {
    return spawn(List.of(), List.of(), main, arguments, output);
  }

  private Process spawn(
      List<String> wrapper,
      List<String> jvmOptions,
      Class<?> main,
      List<String> arguments,
      Path output)
      throws IOException {
    List<String> command = new ArrayList<>(wrapper);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(arguments);
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    own(() -> process.destroyForcibly().waitFor());
    return process;
  }

  /** A TLS connection through the balancer's API port. */
  public Socket connect() throws IOException {
    SSLSocket socket = own((SSLSocket) TestPki.trusting(CA).getSocketFactory().createSocket());
    socket.connect(api);
    socket.setSoTimeout((int) TIMEOUT.toMillis());
    socket.startHandshake();
    return socket;
  }

  /** The number of the server that answers on this connection, or 0 if it has been closed. */
  public int serverOf(Socket connection) throws IOException {
    try {
      connection.getOutputStream().write("GET /who HTTP/1.1\r\n\r\n".getBytes(UTF_8));
      StringBuilder answer = new StringBuilder();
      while (!answer.toString().endsWith(network)) {
        int next = connection.getInputStream().read();
        if (next < 0) {
          return 0;
        }
        answer.append((char) next);
      }
      return connection.getInputStream().read() - '0';
    } catch (SocketException | javax.net.ssl.SSLException e) {
      return 0;
    }
  }

  /** An open connection to server n, which must be admitted. */
  public Socket connectTo(int n) throws IOException {
    for (int tries = 0; tries < 50; tries++) {
      Socket connection = connect();
      if (serverOf(connection) == n) {
        return connection;
      }
    }
    throw new AssertionError("no connection went to m" + n);
  }

  public <T extends AutoCloseable> T own(T part) {
    owned.push(part);
    return part;
  }

  public static void eventually(ThrowingRunnable assertion) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25))
        .atMost(TIMEOUT)
        .untilAsserted(assertion);
  }

  @Override
  public void close() {
    while (!owned.isEmpty()) {
      try {
        owned.pop().close();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private <T extends FakeServer> void launch(T server, int n, List<T> peers) {
    own(server).start(host(n), peers.isEmpty() ? 0 : peers.get(0).port());
    peers.add(server);
  }
}

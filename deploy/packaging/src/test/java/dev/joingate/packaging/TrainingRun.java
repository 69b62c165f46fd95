package dev.joingate.packaging;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.joingate.fixture.Wait;
import dev.joingate.fixture.programs.Daemon;
import dev.joingate.fixture.programs.Folders;
import dev.joingate.fixture.programs.Outcome;
import dev.joingate.probes.testing.FakeApiserver;
import dev.joingate.probes.testing.FakeEtcd;
import dev.joingate.probes.testing.FakeSupervisor;
import dev.joingate.probes.testing.TestPki;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/** Runs joingate beside a fake server, so that the JVM learns which classes each role loads. */
final class TrainingRun implements AutoCloseable {
  /** No outgoing connection takes a port at this address, between its choice and its use. */
  private static final String HOST = "127.0.0.77";

  private static final String COMMON =
      """
      distribution = rke2
      servers = ["127.0.0.77"]
      state-dir = %s
      admin.bind = "127.0.0.77:%d"
      listeners { api.server-port = %d, registration.server-port = %d }
      """;
  private static final String SIDECAR =
      """
      credentials {
        apiserver { ca = ca.crt, cert = client.crt, key = client.key }
        etcd { ca = ca.crt, cert = client.crt, key = client.key }
      }
      probes { etcd-port = %d, interval = 100ms }
      checks.bind = "127.0.0.77:%d"
      """;
  private static final String BALANCER =
      """
      evidence = sidecar
      probes.sidecar-port = %d
      listeners { api.bind = "127.0.0.77:%d", registration.bind = "127.0.0.77:%d" }
      """;

  private final Build build;

  // Not in the checkout, whose path may be too long for the control socket.
  private final Path dir = Files.createTempDirectory("joingate-");
  private final AtomicInteger runs = new AtomicInteger();
  private final Set<Integer> given = new HashSet<>();
  private final FakeApiserver apiserver;
  private final FakeSupervisor supervisor;
  private final FakeEtcd etcd;

  /** What is done while a sidecar runs. */
  private interface Beside {
    void run(Path config, int port) throws Exception;
  }

  TrainingRun(Build build) throws IOException {
    this.build = build;
    TestPki ca = TestPki.ca("training");
    TestPki identity = ca.leaf("training").names(HOST, "kubernetes").issue();
    ca.writeCert(dir.resolve("ca.crt"));
    identity.writeCert(dir.resolve("client.crt"));
    identity.writeKey(dir.resolve("client.key"));
    apiserver = new FakeApiserver(identity);
    supervisor = new FakeSupervisor(identity, "rke2", "unused");
    etcd = new FakeEtcd(identity, 1, 1);
    List.of(apiserver, supervisor, etcd).forEach(server -> server.start(HOST, 0));
    apiserver.requireClientsOf(ca);
    FakeEtcd.cluster(List.of(etcd));
  }

  /**
   * Returns a file that lists the classes of a balancer that reads sidecars, and of {@code status}.
   * They run on the build's JDK, so as not to wait for jlink.
   */
  Path listBaseClasses() throws Exception {
    besideSidecar(
        onBuildsJdk(),
        (config, port) -> {
          List<String> status = join(onBuildsJdk(listIn("status")), "status", "--sidecar");
          Outcome.of(Duration.ofMinutes(1), join(status, "--config", config.toString())).orThrow();
          int[] ports = freePorts();
          run(
              join(onBuildsJdk(listIn("run")), "run"),
              config(ports[0], BALANCER.formatted(port, ports[1], ports[2])),
              () -> isGreeted(ports[1]),
              () -> null);
        });
    Set<String> classes = new LinkedHashSet<>();
    for (String command : List.of("run", "status")) {
      // Each list numbers its classes, and the numbers of two would clash.
      Files.readAllLines(dir.resolve(command + ".classes")).stream()
          .filter(line -> !line.contains(" source: "))
          .forEach(line -> classes.add(line.replaceFirst(" id: \\d+$", "")));
    }
    return Files.write(build.scratch("classes.list"), classes);
  }

  /** Runs a sidecar, which probes as a balancer would, until it has streamed its facts. */
  void runSidecar(List<String> joingate) throws Exception {
    besideSidecar(joingate, (config, port) -> ask(port, "/v1/facts?watch=true", 2000));
  }

  @Override
  public void close() throws IOException {
    List.of(apiserver, supervisor, etcd).forEach(server -> server.close());
    Folders.delete(dir);
  }

  private void besideSidecar(List<String> joingate, Beside beside) throws Exception {
    int[] ports = freePorts();
    Path config = config(ports[0], SIDECAR.formatted(etcd.port(), ports[1]));
    run(
        join(joingate, "sidecar"),
        config,
        () -> ask(ports[1], "/check/api", 12).endsWith(" 200"),
        () -> {
          beside.run(config, ports[1]);
          return ask(ports[0], "/v1/status", 12);
        });
  }

  private void run(List<String> command, Path config, Callable<Boolean> serves, Callable<?> then)
      throws Exception {
    Path log = build.scratch(config.getFileName() + ".log");
    Daemon daemon = new Daemon(log);
    try {
      daemon.start(join(command, "--config", config.toString()), Map.of());
      Wait.until("the training run's server is admitted; see " + log)
          .until(
              () -> {
                daemon.requireRunning();
                return serves.call();
              });
      then.call();
      if (daemon.stop() != 0) {
        throw new IllegalStateException("A training run failed: " + daemon.tail());
      }
    } finally {
      daemon.kill();
    }
  }

  private Path config(int adminPort, String role) throws IOException {
    String name = "training-" + runs.incrementAndGet();
    return Files.writeString(
        dir.resolve(name + ".conf"),
        COMMON.formatted(name, adminPort, apiserver.port(), supervisor.port()) + role);
  }

  private String listIn(String name) {
    return "-XX:DumpLoadedClassList=" + dir.resolve(name + ".classes");
  }

  private List<String> onBuildsJdk(String... options) {
    List<String> java =
        List.of(
            System.getProperty("java.home") + "/bin/java",
            "@" + build.dist("lib/jvm.options"),
            "-Djava.library.path=" + build.dist("lib/native"));
    return join(join(java, options), "-jar", build.dist("lib/joingate.jar").toString());
  }

  private static List<String> join(List<String> first, String... more) {
    return Stream.concat(first.stream(), Stream.of(more)).toList();
  }

  private static String ask(int port, String path, int bytes) throws IOException {
    String request = "GET %s HTTP/1.1\r\nHost: training\r\n\r\n".formatted(path);
    return new String(exchange(port, request.getBytes(US_ASCII), bytes), US_ASCII);
  }

  private static boolean isGreeted(int port) throws IOException, GeneralSecurityException {
    SSLEngine client = SSLContext.getDefault().createSSLEngine();
    client.setUseClientMode(true);
    ByteBuffer hello = ByteBuffer.allocate(client.getSession().getPacketBufferSize());
    client.wrap(ByteBuffer.allocate(0), hello);
    return exchange(port, Arrays.copyOf(hello.array(), hello.position()), 1).length > 0;
  }

  /** The start of the answer; nothing while the port is closed or turns clients away. */
  private static byte[] exchange(int port, byte[] request, int bytes) throws IOException {
    try (Socket socket = new Socket(HOST, port)) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(request);
      return socket.getInputStream().readNBytes(bytes);
    } catch (SocketException notYet) {
      return new byte[0];
    }
  }

  /** None is given twice, since runs go on side by side. */
  private synchronized int[] freePorts() throws IOException {
    int[] ports = new int[3];
    for (int found = 0; found < ports.length; ) {
      try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
        if (given.add(socket.getLocalPort())) {
          ports[found++] = socket.getLocalPort();
        }
      }
    }
    return ports;
  }
}

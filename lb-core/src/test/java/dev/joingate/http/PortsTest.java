package dev.joingate.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.testing.LogCapture;
import dev.joingate.proxy.BindFailure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

final class PortsTest {
  private final Ports ports = new Ports("test");
  private final List<Socket> sockets = new ArrayList<>();
  private final List<String> routed = new CopyOnWriteArrayList<>();
  private InetSocketAddress address;

  @BeforeEach
  void listen() throws BindFailure {
    InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    address =
        (InetSocketAddress) ports.listen("test.bind", any, Ports.http(this::route)).localAddress();
  }

  @AfterEach
  void close() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    ports.close();
  }

  @Test
  void answersRequestsInTurnOnOneConnection() throws IOException {
    String answers =
        exchange(
            "GET /a%20b?x=1 HTTP/1.1\r\n\r\nHEAD /head HTTP/1.1\r\n\r\nGET /last HTTP/1.0\r\n\r\n");

    assertThat(routed).containsExactly("/a b", "/head", "/last");
    assertThat(answers)
        .containsSubsequence("200 OK", "/a b\n", "200 OK", "200 OK", "/last\n")
        .doesNotContain("/head");
  }

  static Stream<String> malformed() {
    return Stream.of(
        "nonsense\r\n\r\n",
        "GET /%zz HTTP/1.1\r\n\r\n",
        "GET / HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
        "GET /" + "a".repeat(3000) + " HTTP/1.1\r\n\r\n",
        "GET / HTTP/1.1\r\nX: " + "a".repeat(17_000) + "\r\n\r\n");
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("malformed")
  void refusesAMalformedOrOversizedRequest(String request) throws IOException {
    assertThat(exchange(request)).startsWith("HTTP/1.1 400");
    assertThat(routed).isEmpty();
  }

  @Test
  void isReadOnly() throws IOException {
    assertThat(exchange("POST /v1/status HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n"))
        .startsWith("HTTP/1.1 405")
        .contains("Allow: GET");
    assertThat(routed).isEmpty();
  }

  @Test
  void aFaultInAPageIsLoggedAndNotShown() throws IOException {
    try (LogCapture log = new LogCapture()) {
      assertThat(exchange("GET /fault HTTP/1.0\r\n\r\n"))
          .startsWith("HTTP/1.1 500")
          .doesNotContain("innards");
      assertThat(log.lines()).singleElement().asString().startsWith("SEVERE");
    }
  }

  @Test
  void idleClientsCannotFillThePort() throws IOException {
    for (int i = 0; i < 100; i++) {
      connect().getOutputStream().write("GET /".getBytes(UTF_8));
    }

    assertThat(exchange("GET /livez HTTP/1.0\r\n\r\n")).startsWith("HTTP/1.1 200");
  }

  private Reply route(Request request) {
    if (request.path().equals("/fault")) {
      throw new IllegalStateException("innards");
    }
    routed.add(request.path());
    return Reply.text(200, request.path());
  }

  private Socket connect() throws IOException {
    Socket socket = new Socket(address.getAddress(), address.getPort());
    sockets.add(socket);
    socket.setSoTimeout(30_000);
    return socket;
  }

  private String exchange(String request) throws IOException {
    Socket socket = connect();
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return new String(socket.getInputStream().readAllBytes(), UTF_8);
  }
}

package dev.joingate.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joingate.config.Addresses;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** One blocking socket, at either end of the relay. Every read has a generous bound. */
final class Wire implements AutoCloseable {
  static final int PATIENCE_MILLIS = 20_000;

  final Socket socket;

  Wire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(PATIENCE_MILLIS);
    socket.setTcpNoDelay(true);
  }

  static InetAddress address(String literal) {
    return Addresses.literal(literal).orElseThrow();
  }

  static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.ISO_8859_1);
  }

  static byte[] join(byte[]... parts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    Arrays.stream(parts).forEach(all::writeBytes);
    return all.toByteArray();
  }

  Wire send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
    return this;
  }

  Wire send(String text) throws IOException {
    return send(bytes(text));
  }

  Wire expect(byte[] bytes) throws IOException {
    assertThat(socket.getInputStream().readNBytes(bytes.length)).isEqualTo(bytes);
    return this;
  }

  Wire expect(String text) throws IOException {
    return expect(bytes(text));
  }

  Wire halfClose() throws IOException {
    socket.shutdownOutput();
    return this;
  }

  Wire expectEnd() throws IOException {
    assertThat(socket.getInputStream().read()).as("the end of input").isEqualTo(-1);
    return this;
  }

  void expectReset() {
    assertThatThrownBy(() -> socket.getInputStream().read())
        .isInstanceOf(SocketException.class)
        .hasMessageContaining("reset");
  }

  /** Expects no further byte, and then an end of either kind. */
  void expectClosed() throws IOException {
    try {
      expectEnd();
    } catch (SocketException e) {
      assertThat(e).hasMessageContaining("reset");
    }
  }

  /** Proves that these two are the ends of one working connection. */
  void talkTo(Wire server) throws IOException {
    send("ping");
    server.expect("ping").send("pong");
    expect("pong");
  }

  void reset() throws IOException {
    socket.setSoLinger(true, 0);
    socket.close();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}

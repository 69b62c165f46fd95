package dev.joingate.proxy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Sends every byte back, and ends its side when the client has ended its own. */
public final class EchoServer implements AutoCloseable {
  private final ServerSocket port;

  public EchoServer(InetAddress host, int number) throws IOException {
    port = new ServerSocket(number, 128, host);
    Rig.meanwhile(this::accept);
  }

  public InetSocketAddress address() {
    return (InetSocketAddress) port.getLocalSocketAddress();
  }

  @Override
  public void close() throws IOException {
    port.close();
  }

  private Void accept() throws IOException {
    while (true) {
      Socket client = port.accept();
      Rig.meanwhile(
          () -> {
            try (client) {
              return client.getInputStream().transferTo(client.getOutputStream());
            }
          });
    }
  }
}

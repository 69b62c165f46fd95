package dev.joingate.proxy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Sends every byte back, and ends its side when the client has ended its own. */
public final class EchoServer implements AutoCloseable {
  /** Left to grow, the buffers of some hundred stalled clients leave the whole machine short. */
  private static final int BUFFER = 64 * 1024;

  private final ServerSocket port;

  public EchoServer(InetAddress host, int number) throws IOException {
    port = new ServerSocket();
    port.setReceiveBufferSize(BUFFER);
    port.bind(new InetSocketAddress(host, number), 1024);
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
              client.setSendBufferSize(BUFFER);
              return client.getInputStream().transferTo(client.getOutputStream());
            }
          });
    }
  }
}

package dev.joingate.handover;

import static org.apiguardian.api.API.Status.INTERNAL;

import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import org.apiguardian.api.API;

/** The socket in the state folder at which a daemon awaits one successor. */
@API(status = INTERNAL)
public final class HandOverListener implements AutoCloseable {
  static final String NAME = "hand-over.sock";

  private final Path file;
  private final Socket socket;

  public HandOverListener(Path directory) throws IOException {
    file = directory.resolve(NAME);
    socket = HandOverSocket.newSocket();
    try {
      SocketPaths.use(directory, NAME, at -> socket.bind(new DomainSocketAddress(at.toString())));
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
      socket.listen(1);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** Only this process's own user and root get through, whatever has become of the file's mode. */
  public HandOverSocket accept(Duration limit) throws IOException {
    Patience patience = new Patience(limit);
    int accepted;
    while ((accepted = socket.accept(new byte[128])) < 0) {
      patience.pause();
    }
    HandOverSocket successor = new HandOverSocket(new Socket(accepted));
    // A listening socket reports its own process.
    int own = HandOverSocket.Peer.of(socket).user();
    int user = successor.peer().user();
    if (user != 0 && user != own) {
      String why = "only root or user %d may take over, not user %d".formatted(own, user);
      successor.giveUp(why);
      throw new IOException(why);
    }
    return successor;
  }

  @Override
  public void close() throws IOException {
    socket.close();
    Files.deleteIfExists(file);
  }
}

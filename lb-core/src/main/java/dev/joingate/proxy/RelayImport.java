package dev.joingate.proxy;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.config.Listener;
import dev.joingate.handover.HandOverSocket;
import dev.joingate.handover.ReceivedSockets;
import dev.joingate.handover.Step;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelException;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apiguardian.api.API;

/**
 * The successor's relay during a hand-over. It holds what arrives without touching it, so that the
 * old daemon can still carry on. One thread uses it.
 */
@API(status = INTERNAL)
public final class RelayImport implements AutoCloseable {
  private final Proxy proxy;
  private final ReceivedSockets listeners = new ReceivedSockets();
  private final List<Socket> sockets = new ArrayList<>();
  private final List<ByteBuf> buffers = new ArrayList<>();
  private final List<Batch> batches = new ArrayList<>();

  private record Batch(Worker worker, List<ConnectionState> connections) {}

  public RelayImport(Proxy proxy) {
    this.proxy = proxy;
  }

  /**
   * Proves that so many sockets fit. It also has the kernel enlarge the table of descriptors now,
   * which takes tens of milliseconds each time and must not happen while clients wait.
   */
  public void makeRoom(int descriptors) throws IOException {
    List<Socket> trial = new ArrayList<>();
    try {
      while (trial.size() < descriptors) {
        trial.add(Socket.newSocketDomainDgram());
      }
    } catch (ChannelException e) {
      throw new IOException(
          "it cannot open %d more descriptors; raise LimitNOFILE or `ulimit -n`"
              .formatted(descriptors),
          e);
    } finally {
      ReceivedSockets.closeAll(trial);
    }
    proxy.ping().join();
  }

  /** Gives the number of connections. */
  public int receiveFrom(HandOverSocket daemon, Duration patience) throws IOException {
    listeners.add(daemon.expect(patience, Step.LISTENERS).sockets);
    List<Worker> workers = proxy.workers();
    for (int count = 0; ; ) {
      HandOverSocket.Message message = daemon.expect(patience, Step.CONNECTIONS, Step.ALL_SENT);
      if (message.step == Step.ALL_SENT) {
        return count;
      }
      sockets.addAll(message.sockets);
      ConnectionReader reader = new ConnectionReader(message.body, message.sockets, this::hold);
      Batch batch =
          new Batch(workers.get(Math.floorMod(reader.loop, workers.size())), reader.readAll());
      batches.add(batch);
      count += batch.connections().size();
    }
  }

  /** Relays the connections, and accepts on those of these listeners whose sockets are here. */
  public void start(List<Listener> wanted) throws BindFailure {
    for (Batch batch : batches) {
      batch.worker().loop.execute(() -> restore(batch));
    }
    batches.clear();
    sockets.clear();
    buffers.clear();
    proxy.listenOn(listeners, wanted);
    listeners.close();
  }

  /** Lets go of the connections. If the old daemon is dead, that resets them. */
  public void dropConnections() {
    ReceivedSockets.closeAll(sockets);
    buffers.forEach(proxy.backlog()::release);
    batches.clear();
    sockets.clear();
    buffers.clear();
  }

  @Override
  public void close() {
    dropConnections();
    listeners.close();
  }

  private ByteBuf hold(ByteBuffer bytes) {
    ByteBuf held = proxy.backlog().hold(null, bytes);
    buffers.add(held);
    return held;
  }

  private void restore(Batch batch) {
    for (ConnectionState state : batch.connections()) {
      Connection.restore(batch.worker(), proxy.trafficOfReceived(state.listener()), state);
    }
  }
}

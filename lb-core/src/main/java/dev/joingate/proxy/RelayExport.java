package dev.joingate.proxy;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.handover.HandOverSocket;
import dev.joingate.handover.Step;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apiguardian.api.API;

/**
 * The old daemon's relay during a hand-over. While it is paused every event loop is blocked, so
 * nothing changes, and carrying on needs no repair. One thread uses it.
 */
@API(status = INTERNAL)
@SuppressWarnings("FutureReturnValueIgnored") // The tasks report through futures of their own.
public final class RelayExport implements AutoCloseable {
  /** Small enough that the successor reads one message while the next is written. */
  private static final int BATCH = 64;

  private final Proxy proxy;
  private final List<List<Connection>> byLoop = new ArrayList<>();
  private final List<CompletableFuture<Void>> resumed = new ArrayList<>();
  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
  private List<Acceptor> acceptors = List.of();

  /** What becomes of the connections here. */
  public enum Outcome {
    /** The successor has not touched them, and never will. */
    CARRY_ON,
    /** It may have moved some of their bytes, and is gone. */
    RESET,
    /** They are the successor's, and so are the listeners. */
    RELEASE
  }

  /** From now on the death of either process resets connections, rather than seem to end them. */
  public RelayExport(Proxy proxy) {
    this.proxy = proxy;
    proxy
        .onEveryLoop(worker -> worker.setHandingOver(true))
        .completeOnTimeout(null, HandOverSocket.PROMPTLY.toSeconds(), TimeUnit.SECONDS)
        .join();
  }

  public void pause() throws IOException {
    acceptors = proxy.acceptors();
    // In order: the first loop accepts, and what it has dealt out is then ahead in every queue.
    for (Worker worker : proxy.workers()) {
      CompletableFuture<List<Connection>> paused = new CompletableFuture<>();
      resumed.add(CompletableFuture.runAsync(() -> stayPaused(worker, paused), worker.loop));
      try {
        byLoop.add(paused.orTimeout(HandOverSocket.PROMPTLY.toSeconds(), TimeUnit.SECONDS).join());
      } catch (CompletionException e) {
        throw new IOException("a relay thread is stuck", e);
      }
    }
  }

  /** Only while paused. Gives the number of connections. */
  public int sendTo(HandOverSocket successor) throws IOException {
    List<Socket> listeners = new ArrayList<>();
    for (Acceptor acceptor : acceptors) {
      if (!acceptor.inherited) {
        listeners.add(acceptor.socket);
      }
    }
    successor.send(Step.LISTENERS, new byte[0], listeners);
    int count = 0;
    for (int loop = 0; loop < byLoop.size(); loop++) {
      List<Connection> connections = byLoop.get(loop);
      for (int from = 0; from < connections.size(); from += BATCH) {
        ConnectionWriter writer = new ConnectionWriter(loop);
        for (Connection one :
            connections.subList(from, Math.min(from + BATCH, connections.size()))) {
          writer.write(one.state());
        }
        successor.send(Step.CONNECTIONS, writer.body(), writer.sockets());
      }
      count += connections.size();
    }
    successor.send(Step.ALL_SENT);
    return count;
  }

  /** Lets the loops go on. Only the first call counts. */
  public void end(Outcome how) {
    if (outcome.complete(how) && how == Outcome.RELEASE) {
      resumed.forEach(CompletableFuture::join);
      proxy.stopAccepting();
    }
  }

  @Override
  public void close() {
    end(Outcome.CARRY_ON);
    proxy.onEveryLoop(worker -> worker.setHandingOver(false));
  }

  private void stayPaused(Worker worker, CompletableFuture<List<Connection>> paused) {
    List<Connection> connections = worker.connections();
    paused.complete(connections);
    switch (outcome.join()) {
      case CARRY_ON -> {}
      case RESET -> connections.forEach(one -> one.close("hand-over-failed", true));
      case RELEASE -> {
        acceptors.stream().filter(one -> one.home.equals(worker)).forEach(Acceptor::close);
        connections.forEach(Connection::release);
      }
    }
  }
}

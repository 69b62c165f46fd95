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
 * The old daemon's relays during a hand-over. While they are paused every event loop is blocked, so
 * nothing changes, and carrying on needs no repair. One thread uses it.
 */
@API(status = INTERNAL)
@SuppressWarnings("FutureReturnValueIgnored") // The tasks report through futures of their own.
public final class RelayExport implements AutoCloseable {
  /** Small enough that the successor reads one message while the next is written. */
  private static final int BATCH = 64;

  private final List<Proxy> relays;
  private final List<Paused> paused = new ArrayList<>();
  private final List<CompletableFuture<Void>> resumed = new ArrayList<>();
  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

  private record Paused(List<Acceptor> acceptors, List<List<Connection>> byLoop) {}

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
  public RelayExport(List<Proxy> relays) {
    this.relays = relays;
    for (Proxy relay : relays) {
      relay
          .onEveryLoop(worker -> worker.setHandingOver(true))
          .completeOnTimeout(null, HandOverSocket.PROMPTLY.toSeconds(), TimeUnit.SECONDS)
          .join();
    }
  }

  public void pause() throws IOException {
    for (Proxy relay : relays) {
      Paused one = new Paused(relay.acceptors(), new ArrayList<>());
      paused.add(one);
      // In order: the first loop accepts, and what it has dealt out is then ahead in every queue.
      for (Worker worker : relay.workers()) {
        CompletableFuture<List<Connection>> found = new CompletableFuture<>();
        resumed.add(
            CompletableFuture.runAsync(
                () -> stayPaused(worker, one.acceptors(), found), worker.loop));
        try {
          one.byLoop()
              .add(found.orTimeout(HandOverSocket.PROMPTLY.toSeconds(), TimeUnit.SECONDS).join());
        } catch (CompletionException e) {
          throw new IOException("a relay thread is stuck", e);
        }
      }
    }
  }

  /** Only while paused. Gives the number of connections. */
  public int sendTo(HandOverSocket successor) throws IOException {
    int count = 0;
    for (Paused relay : paused) {
      count += send(relay.acceptors(), relay.byLoop(), successor);
    }
    return count;
  }

  private static int send(
      List<Acceptor> acceptors, List<List<Connection>> byLoop, HandOverSocket successor)
      throws IOException {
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
      relays.forEach(Proxy::stopAccepting);
    }
  }

  @Override
  public void close() {
    end(Outcome.CARRY_ON);
    relays.forEach(relay -> relay.onEveryLoop(worker -> worker.setHandingOver(false)));
  }

  private void stayPaused(
      Worker worker, List<Acceptor> acceptors, CompletableFuture<List<Connection>> found) {
    List<Connection> connections = worker.connections();
    found.complete(connections);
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

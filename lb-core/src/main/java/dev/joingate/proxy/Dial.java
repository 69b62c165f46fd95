package dev.joingate.proxy;

import dev.joingate.config.Listener;
import dev.joingate.config.TcpPool;
import dev.joingate.monitor.Loop;
import dev.joingate.routing.Choice;
import dev.joingate.routing.Picker;
import dev.joingate.routing.Pool;
import dev.joingate.routing.Route;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds a client its server. It lasts until a server sends a byte, or is sent one that must not be
 * sent twice; until then a server that fails or stalls is replaced without the client noticing.
 */
final class Dial {
  private static final long HEDGE_AFTER = Duration.ofMillis(300).toNanos();
  private static final long CONNECT_TIMEOUT = Duration.ofSeconds(5).toNanos();

  /** A pool may have hundreds of servers, and the public must not be able to visit them all. */
  private static final int MOST_TRIES_IN_POOL = 4;

  private final Connection connection;
  private final Worker worker;
  private final Traffic traffic;
  private final Opening opening;
  private final Picker.Client client;
  private final List<String> tried = new ArrayList<>(1);
  private final List<Attempt> attempts = new ArrayList<>(1);
  private final int turn;
  private boolean probeAsked;
  private boolean replayDue;

  Dial(Connection connection, Opening opening, InetAddress address) {
    this.connection = connection;
    this.opening = opening;
    worker = connection.worker;
    traffic = connection.traffic;
    client = new Picker.Client(traffic.listener, address, connection.arrivedAt, tried);
    Pool pool = worker.gate.table().pools().get(traffic.listener);
    turn =
        pool != null && pool.balance() == Listener.Balance.ROUND_ROBIN
            ? traffic.clientTurns.next(address)
            : connection.turn;
    traffic.hedgeBudget.connectionArrived();
  }

  ConnectionState.Dialing state(long now) {
    List<ConnectionState.Server> servers = new ArrayList<>();
    for (Attempt attempt : attempts) {
      servers.add(attempt.state(now));
    }
    return opening.state(tried, servers);
  }

  void restore(ConnectionState.Dialing state, long now) {
    tried.addAll(state.tried());
    for (ConnectionState.Server server : state.attempts()) {
      if (!attempts.isEmpty()) {
        worker.limits.borrowRegardless();
      }
      attempts.add(Attempt.restore(server, connection, now));
    }
  }

  List<Attempt> attempts() {
    return attempts;
  }

  /** Acts on whatever the sockets have brought. */
  void advance() {
    // Newest first: if one must be chosen, an older attempt is the one that was slow.
    for (int at = attempts.size() - 1; at >= 0; at--) {
      Attempt attempt = attempts.get(at);
      try {
        if (settle(attempt)) {
          return;
        }
      } catch (IOException e) {
        fail(attempt);
      }
    }
    if (attempts.isEmpty()) {
      findServer(worker.gate.now());
    }
  }

  /** Acts on the time that has passed, and on the latest table. */
  void tick(long now) {
    Pool pool = worker.gate.table().pools().get(traffic.listener);
    boolean anyPreferred = false;
    for (Attempt attempt : List.copyOf(attempts)) {
      Route route = pool == null ? null : pool.route(attempt.serverId);
      if (pool != null && route == null) {
        drop(attempt);
      } else if (now - attempt.startedAt > CONNECT_TIMEOUT && !attempt.isConnected()) {
        fail(attempt);
      } else {
        anyPreferred |= route == null || route.isPreferred();
      }
    }
    if (attempts.isEmpty()) {
      findServer(now);
    } else if (isOverdue(attempts.get(attempts.size() - 1), now)) {
      report(attempts.get(attempts.size() - 1));
      hedge(anyPreferred, now);
    }
  }

  void close(boolean reset) {
    while (!attempts.isEmpty()) {
      remove(attempts.get(0)).close(reset, worker.gate.now());
    }
  }

  /** True if the attempt has become the connection's server. */
  private boolean settle(Attempt attempt) throws IOException {
    if (attempt.headerDue && !sendHeader(attempt)) {
      return false;
    }
    int count = attempt.end.isReadable() ? attempt.end.read(worker, worker.backlog.readSize()) : 0;
    if (count < 0) {
      fail(attempt);
      return false;
    }
    if ((count > 0 || !opening.isReplayable()) && !isStillWanted(attempt)) {
      drop(attempt);
      return false;
    }
    if (count > 0) {
      if (attempt.helloAt != Loop.NEVER) {
        traffic.answered(worker.gate.now() - attempt.helloAt);
      }
      commit(attempt, count);
      return true;
    }
    boolean took = opening.sendTo(attempt, worker);
    if (!opening.isReplayable() && (took || attempt.isConnected())) {
      commit(attempt, 0);
      return true;
    }
    return false;
  }

  /** False while the socket is still connecting. Once it has, it is empty and takes all of it. */
  private boolean sendHeader(Attempt attempt) throws IOException {
    if (!attempt.isConnected()) {
      // A connect that has failed is only told to whoever asks.
      if (attempt.end.hasFailed()) {
        throw new IOException("the connect failed");
      }
      return false;
    }
    byte[] header = connection.header();
    worker.bytes(0, header.length).put(header);
    // It is empty if a hand-over has brought settings that send none, and this server expects one.
    if (header.length == 0 || attempt.end.write(worker, header.length) < header.length) {
      throw new IOException("the server took no PROXY header");
    }
    attempt.headerDue = false;
    return true;
  }

  /** The last look before a commit. A server whose etcd has just died still answers a hello. */
  private boolean isStillWanted(Attempt attempt) {
    Pool pool = worker.gate.table().pools().get(traffic.listener);
    Route route = pool == null ? null : pool.route(attempt.serverId);
    if (route == null || route.isPreferred()) {
      return pool == null || route != null;
    }
    return !(pick(worker.gate.now()) instanceof Choice.Go other && other.route().isPreferred());
  }

  private void commit(Attempt winner, int answered) {
    worker.gate.dialAnswered(traffic.listener, winner.serverId);
    remove(winner);
    close(true);
    connection.relayTo(winner, answered);
  }

  private void findServer(long now) {
    while (attempts.isEmpty()) {
      Choice choice = pick(now);
      if (choice instanceof Choice.Refuse refuse) {
        connection.refuse(
            refuse == Choice.Refuse.ONLY_ITSELF ? Refusal.ONLY_ITSELF : Refusal.NO_SERVER);
        return;
      }
      if (!(choice instanceof Choice.Go go)) {
        if (opening.isAbandoned()) {
          connection.close("client-closed", false);
        }
        return;
      }
      if (replayDue) {
        replayDue = false;
        traffic.replays.increment();
      }
      if (!start(go, now)) {
        connection.refuse(Refusal.DESCRIPTOR_LIMIT);
        return;
      }
    }
  }

  private boolean isOverdue(Attempt attempt, long now) {
    long patience = Math.max(HEDGE_AFTER, 3 * traffic.usualAnswer());
    return now - attempt.startedAt > patience && attempt.owing(now) > patience;
  }

  /** Leaving a server that the probes have found late is no gamble, so it costs no budget. */
  private void hedge(boolean anyPreferred, long now) {
    if (anyPreferred && attempts.size() > 1) {
      return;
    }
    if (pick(now) instanceof Choice.Go go && worker.limits.borrow()) {
      int before = attempts.size();
      boolean free = !anyPreferred && go.route().isPreferred();
      if (free || (before == 1 && traffic.hedgeBudget.trySpend())) {

        traffic.hedges.increment();
        start(go, now);
      }
      if (attempts.size() == before) {
        worker.limits.giveBack();
      }
    }
  }

  private Choice pick(long now) {
    if (connection.pool != null && tried.size() >= MOST_TRIES_IN_POOL) {
      return Choice.Refuse.NO_SERVER;
    }
    Choice choice =
        Picker.choose(
            worker.gate.table(), client, traffic.load, tried.isEmpty() ? turn : turn / 2, now);
    if (choice instanceof Choice.Wait waiting) {
      String probe = waiting.probe();
      if (probe == null && attempts.isEmpty()) {
        // Whoever is admitted next has passed its probes since it failed this client.
        tried.clear();
      } else if (probe != null && !probeAsked) {
        probeAsked = true;
        worker.gate.probe(probe);
      }
    }
    return choice;
  }

  /** False if no socket could be had, which is not the server's fault. */
  private boolean start(Choice.Go go, long now) {
    Route route = go.route();
    if (go.avoidedSelf() && tried.isEmpty()) {
      traffic.selfAvoided.increment();
    }
    tried.add(route.serverId());
    Socket socket = null;
    try {
      socket = Sockets.toward(route.target());
      TcpPool pool = connection.pool;
      if (pool != null) {
        Sockets.queueLittle(socket);
      }
      socket.connect(route.target());
      End end = new End(socket, connection);
      end.register(worker);
      Attempt attempt = new Attempt(route.serverId(), end, traffic.tally(route.serverId()), now);
      attempt.headerDue = pool != null && pool.sendProxy() != TcpPool.SendProxy.NONE;
      attempts.add(attempt);
    } catch (IOException e) {
      if (socket == null && Sockets.isOutOfDescriptors(e)) {
        return false;
      }
      if (socket != null) {
        Sockets.close(socket, false);
      }
      worker.gate.dialFailed(traffic.listener, route.serverId(), Gate.DialFailure.CONNECT);
      replayDue = true;
    }
    return true;
  }

  private void fail(Attempt attempt) {
    report(attempt);
    drop(attempt);
  }

  private void report(Attempt attempt) {
    if (!attempt.reported) {
      attempt.reported = true;
      worker.gate.dialFailed(
          traffic.listener,
          attempt.serverId,
          attempt.helloAt == Loop.NEVER ? Gate.DialFailure.CONNECT : Gate.DialFailure.HELLO);
    }
  }

  private void drop(Attempt attempt) {
    remove(attempt).close(true, worker.gate.now());
    replayDue = true;
  }

  private Attempt remove(Attempt attempt) {
    attempts.remove(attempt);
    if (!attempts.isEmpty()) {
      worker.limits.giveBack();
    }
    return attempt;
  }
}

package dev.joingate.faults;

import dev.joingate.fixture.Client;
import dev.joingate.fixture.Reply;
import dev.joingate.fixture.Traffic;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Requests to one balancer at a fixed rate, so that a request that hangs holds up no other. */
final class Load {
  /** One request, with the time at which it began. */
  record Request(long began, Reply reply) {}

  private static final Duration PAUSE = Duration.ofMillis(200);
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final List<Traffic<CompletableFuture<Request>>> lanes;

  Load(Client client, Balancer balancer, Executor threads) {
    Client impatient = client.timeout(PATIENCE);
    lanes =
        List.of(
            lane(impatient, balancer.api(), "/api/v1/namespaces?limit=1", threads),
            lane(impatient, balancer.registration(), "/cacerts", threads));
  }

  /** Begins no more requests. */
  void stop() {
    lanes.forEach(Traffic::close);
  }

  List<Request> results() {
    return lanes.stream()
        .flatMap(lane -> lane.stop().stream())
        .map(CompletableFuture::join)
        .toList();
  }

  private static Traffic<CompletableFuture<Request>> lane(
      Client client, int port, String path, Executor threads) {
    return new Traffic<>(
        PAUSE,
        () ->
            CompletableFuture.supplyAsync(
                () -> new Request(System.nanoTime(), client.get(port, path)), threads));
  }
}

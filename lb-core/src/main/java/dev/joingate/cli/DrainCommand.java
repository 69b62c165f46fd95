package dev.joingate.cli;

import static java.util.Objects.requireNonNull;

import dev.joingate.admin.Answer;
import dev.joingate.admin.Order;
import dev.joingate.daemon.DaemonClient;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "drain",
    description = {
      "Send a server no new connections, until `undrain`.",
      "Its open ones are kept until the timeout, then closed over 5 s.",
      "On a server it reaches every balancer that reads its sidecar; on a balancer, that one alone."
    })
final class DrainCommand implements Callable<Integer> {
  @Mixin ServerName server = new ServerName();
  @Mixin PoolOption pool = new PoolOption();

  @Option(names = "--wait", description = "Return only when it has no connections left.")
  boolean await;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long its connections are kept (default: drain-timeout, 60s).")
  @Nullable Duration timeout;

  @Option(names = "--force", description = "Drain it even if it is the last admitted server.")
  boolean force;

  @Option(
      names = "--for-shutdown",
      description =
          "As joingate-drain.service does: never refused, and it ends when the sidecar stops.")
  boolean forShutdown;

  @Mixin DaemonOptions daemon = new DaemonOptions();
  @Mixin Output output = new Output();

  @Override
  public Integer call() throws InterruptedException {
    Long millis = timeout == null ? null : timeout.toMillis();
    String word = server.word();
    DaemonClient client = daemon.clientFor(word);
    Answer started =
        client.send(
            pool.narrow(
                new Order(Order.Verb.DRAIN, word, millis, force, 0, null, forShutdown, null)));
    Order progress =
        pool.narrow(Order.of(Order.Verb.DRAIN_PROGRESS, requireNonNull(started.server())));
    Answer last = await ? client.follow(started, progress, output::progress) : started;
    output.report(last, last::text);
    return Main.FINE;
  }
}

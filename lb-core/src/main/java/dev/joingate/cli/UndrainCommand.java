package dev.joingate.cli;

import dev.joingate.admin.Answer;
import dev.joingate.admin.Order;
import dev.joingate.control.Declined;
import dev.joingate.daemon.DaemonClient;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "undrain",
    description = "Let a drained server take connections again, once it passes.")
final class UndrainCommand implements Callable<Integer> {
  @Mixin ServerName server = new ServerName();
  @Mixin PoolOption pool = new PoolOption();

  @Option(
      names = "--wait",
      description = "Return only when it is admitted again; on a server, by every balancer.")
  boolean await;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "With --wait, exit 1 after this long (default: 10m).")
  Duration timeout = Duration.ofMinutes(10);

  @Mixin DaemonOptions daemon = new DaemonOptions();
  @Mixin Output output = new Output();

  @Override
  public Integer call() throws InterruptedException {
    String word = server.word();
    DaemonClient client = daemon.clientFor(word);
    Answer done = client.send(pool.narrow(Order.of(Order.Verb.UNDRAIN, word)));
    if (!await) {
      output.report(done, done::text);
      return Main.FINE;
    }
    output.progress(done.message());
    Order progress = pool.narrow(Order.of(Order.Verb.UNDRAIN_PROGRESS, word));
    Answer last = client.follow(client.send(progress), progress, output::progress, timeout);
    if (Objects.requireNonNullElse(last.remaining(), 0) > 0) {
      throw Declined.notNow("gave up waiting: " + last.message());
    }
    output.report(last, last::text);
    return Main.FINE;
  }
}

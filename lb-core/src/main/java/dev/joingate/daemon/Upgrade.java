package dev.joingate.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import dev.joingate.admin.Answer;
import dev.joingate.admin.Json;
import dev.joingate.control.Declined;
import dev.joingate.control.FileErrors;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts the daemon's successor from the installed files. It inherits the user, the limits, sandbox
 * and systemd unit.
 */
final class Upgrade {
  /**
   * The launcher sets it to the path that it was called by, so a link that has moved is followed.
   */
  static final String LAUNCHER = "joingate.launcher";

  private static final Duration PATIENCE = Duration.ofSeconds(100);
  private static final Duration LAST_WORDS = Duration.ofSeconds(3);

  private final Launch launch;
  private final HandOver handOver;
  private final Path output;
  private final AtomicBoolean running = new AtomicBoolean();

  Upgrade(Launch launch, HandOver handOver, Path stateDir) {
    output = stateDir.resolve("upgrade.out").toAbsolutePath();
    this.launch = launch;
    this.handOver = handOver;
  }

  /** Says what was done, or throws why nothing was. */
  String run() {
    String launcher = System.getProperty(LAUNCHER);
    if (launcher == null || ProcessHandle.current().pid() == 1) {
      throw Declined.wrongCall(
          "the daemon runs in a container, or was not started by the `joingate` launcher, so it"
              + " cannot start a successor; restart it instead");
    }
    if (!running.compareAndSet(false, true)) {
      throw Declined.notNow("another upgrade is under way; wait for it to end");
    }
    try {
      CompletableFuture<HandOver.Result> result = handOver.nextResult();
      Files.deleteIfExists(output);
      Files.createFile(output);
      try {
        return await(start(launcher, output), result, output);
      } finally {
        Files.deleteIfExists(output);
      }
    } catch (IOException e) {
      throw failed("cannot run " + launcher + ": " + FileErrors.plain(e));
    } finally {
      running.set(false);
    }
  }

  /**
   * Through a shell that ends at once, so that systemd becomes the successor's parent. It would not
   * wait for another process's child to stop, but kill it.
   */
  private Optional<ProcessHandle> start(String launcher, Path output) throws IOException {
    List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", "\"$@\" >\"$0\" & echo $!"));
    command.addAll(List.of(output.toString(), launcher));
    command.addAll(launch.arguments());
    // With --json it prints why it failed on standard output, which a daemon does not use.
    Stream.of("--take-over", "--json").filter(one -> !command.contains(one)).forEach(command::add);
    Process shell =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    shell.getOutputStream().close();
    try (BufferedReader said = shell.inputReader(UTF_8)) {
      return Optional.ofNullable(said.readLine()).map(Long::parseLong).flatMap(ProcessHandle::of);
    }
  }

  private static String await(
      Optional<ProcessHandle> successor, CompletableFuture<HandOver.Result> result, Path output) {
    // One that has ended looks alive for as long as nobody reaps it.
    BooleanSupplier ended =
        () -> successor.filter(ProcessHandle::isAlive).isEmpty() || failureIn(output) != null;
    waitUntil(() -> result.isDone() || ended.getAsBoolean(), PATIENCE);
    HandOver.Result outcome = result.getNow(null);
    if (outcome != null && outcome.succeeded()) {
      return outcome.message();
    }
    if (outcome != null && outcome.tookOver()) {
      throw Declined.notNow(outcome.message());
    }
    if (!waitUntil(ended, LAST_WORDS)) {
      successor.ifPresent(ProcessHandle::destroyForcibly);
      throw failed(outcome == null ? "it did not start in time" : outcome.message());
    }
    Answer failure = failureIn(output);
    if (failure == null) {
      throw failed("it ended; the daemon's log says why");
    }
    // With status 1 it had reached this daemon, and its message says who serves.
    throw failure.exit() == 1 ? Declined.notNow(failure.message()) : failed(failure.message());
  }

  private static boolean waitUntil(BooleanSupplier condition, Duration limit) {
    long end = System.nanoTime() + limit.toNanos();
    while (!condition.getAsBoolean() && System.nanoTime() < end) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
    return condition.getAsBoolean();
  }

  private static @Nullable Answer failureIn(Path output) {
    try {
      Answer answer = Json.LINE.fromJson(Files.readString(output), Answer.class);
      return answer == null || answer.message() == null ? null : answer;
    } catch (IOException | JsonParseException notYet) {
      return null;
    }
  }

  private static Declined failed(String why) {
    return Declined.notNow(
        "the new process did not take over: " + why + "\nThe running daemon goes on serving.");
  }
}

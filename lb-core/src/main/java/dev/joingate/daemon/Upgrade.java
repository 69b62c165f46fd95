package dev.joingate.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import dev.joingate.admin.Answer;
import dev.joingate.admin.Json;
import dev.joingate.control.Declined;
import dev.joingate.control.FileErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * Starts the daemon's successor from the installed files. As its child it has the same user,
 * limits, sandbox and systemd unit.
 */
final class Upgrade {
  /**
   * The launcher sets it to the path that it was called by, so a link that has moved is followed.
   */
  static final String LAUNCHER = "joingate.launcher";

  private static final long PATIENCE_SECONDS = 100;

  private final Launch launch;
  private final HandOver handOver;
  private final AtomicBoolean running = new AtomicBoolean();

  Upgrade(Launch launch, HandOver handOver) {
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
      return await(start(launcher), result);
    } catch (IOException e) {
      throw failed("cannot run " + launcher + ": " + FileErrors.plain(e));
    } finally {
      running.set(false);
    }
  }

  private Process start(String launcher) throws IOException {
    List<String> command = new ArrayList<>(List.of(launcher));
    command.addAll(launch.arguments());
    // With --json it prints why it failed on standard output, which a daemon does not use.
    Stream.of("--take-over", "--json").filter(one -> !command.contains(one)).forEach(command::add);
    return new ProcessBuilder(command)
        .redirectInput(ProcessBuilder.Redirect.INHERIT)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private static String await(Process successor, CompletableFuture<HandOver.Result> result)
      throws IOException {
    CompletableFuture.anyOf(result, successor.onExit())
        .completeOnTimeout(result, PATIENCE_SECONDS, TimeUnit.SECONDS)
        .join();
    HandOver.Result outcome = result.getNow(null);
    if (outcome != null && outcome.succeeded()) {
      return outcome.message();
    }
    if (outcome != null && outcome.tookOver()) {
      throw Declined.notNow(outcome.message() + "; see its log, and `joingate status`");
    }
    successor.onExit().completeOnTimeout(successor, 3, TimeUnit.SECONDS).join();
    if (successor.isAlive()) {
      successor.destroyForcibly();
      throw failed(outcome == null ? "it did not start in time" : outcome.message());
    }
    throw whyEnded(successor);
  }

  private static Declined whyEnded(Process ended) throws IOException {
    String printed = new String(ended.getInputStream().readNBytes(64 * 1024), UTF_8);
    Answer answer;
    try {
      answer = Json.LINE.fromJson(printed, Answer.class);
    } catch (JsonParseException e) {
      answer = null;
    }
    if (answer == null || answer.message() == null) {
      return failed("it ended with status " + ended.exitValue() + "; see the daemon's log");
    }
    // With status 1 it had reached this daemon, and its message says who serves.
    return answer.exit() == 1 ? Declined.notNow(answer.message()) : failed(answer.message());
  }

  private static Declined failed(String why) {
    return Declined.notNow(
        "the new process did not take over: " + why + "\nThe running daemon goes on serving.");
  }
}

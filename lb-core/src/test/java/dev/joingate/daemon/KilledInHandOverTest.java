package dev.joingate.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.cli.Site;
import dev.joingate.proxy.EchoStream;
import dev.joingate.proxy.EchoStream.Ending;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One side of a hand-over is a process of its own, and is killed or hangs at some step. */
final class KilledInHandOverTest extends WithEcho {
  private Path stalled;
  private Path output;

  @BeforeEach
  void nameFiles() {
    stalled = site.dir.resolve("stalled");
    output = site.dir.resolve("output");
  }

  @ParameterizedTest
  @CsvSource({
    "sending HELLO, WHOLE",
    "sending READY, WHOLE",
    "sending PAUSE, WHOLE",
    "received CONNECTIONS, WHOLE",
    "sending CONFIRM, WHOLE",
    "sending SERVING, RESET"
  })
  void theSuccessorIsKilled(String step, Ending ending) throws Exception {
    Daemon old = site.startAndAdmitAll();
    List<EchoStream> streams = streams();
    Process successor = spawn(step);

    killWhenStalled(successor);

    awaitFailure();
    assertEndings(streams, ending);
    assertServing();
    assertThat(old.handedOver()).isNotDone();
  }

  @ParameterizedTest
  @CsvSource({
    "sending OFFER, RESET",
    "sending STATE, RESET",
    "sending LISTENERS, RESET",
    "sending CONNECTIONS, RESET",
    "sending ALL_SENT, RESET",
    "received CONFIRM, WHOLE",
    "sending PORTS, WHOLE",
    "sending RELEASED, WHOLE"
  })
  void theOldDaemonIsKilled(String step, Ending ending) throws Exception {
    Process old = spawn(step);
    Site.eventually(() -> assertThat(output).content().contains("admin on"));
    site.awaitReasons("ready", "ready", "ready");
    List<EchoStream> streams = streams();
    CompletableFuture<Daemon> successor =
        CompletableFuture.supplyAsync(this::takeOver, Threads.pool());

    killWhenStalled(old);

    successor.get(30, TimeUnit.SECONDS);
    assertEndings(streams, ending);
    assertServing();
  }

  @Test
  void aSuccessorThatWakesAfterTheDaemonHasGivenUpTouchesNothingAndSaysSo() throws Exception {
    Daemon old = site.startAndAdmitAll();
    List<EchoStream> streams = streams();
    Process successor = spawn("sending CONFIRM");
    awaitFailure();
    streams.forEach(EchoStream::awaitProgress);

    Files.delete(stalled);

    assertThat(successor.waitFor()).isOne();
    assertThat(output).content().contains("gave up on this process", "did not answer for 3 s");
    replace(old);
    assertEndings(streams, Ending.WHOLE);
  }

  private Process spawn(String step) throws IOException {
    return site.spawn(
        StallingDaemon.class, List.of(site.config.toString(), step, stalled.toString()), output);
  }

  private void killWhenStalled(Process process) throws InterruptedException {
    Site.eventually(() -> assertThat(stalled).exists());
    process.destroyForcibly().waitFor();
  }

  private void awaitFailure() {
    Site.eventually(
        () -> assertThat(log.lines()).anyMatch(line -> line.contains("this process serves on")));
  }
}

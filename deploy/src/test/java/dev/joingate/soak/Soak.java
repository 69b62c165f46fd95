package dev.joingate.soak;

import dev.joingate.config.Distribution;
import dev.joingate.fixture.ControlPlane;
import dev.joingate.fixture.Joingate;
import dev.joingate.fixture.Subnet;
import dev.joingate.fixture.Wait;
import dev.joingate.probes.testing.FakeEtcd;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** What {@code deploy/soak} runs. One thread makes every fault and change, one at a time. */
public final class Soak {
  /** The JVM takes minutes to compile what it runs, and to touch all of its heap. */
  private static final Duration WARM_UP = Duration.ofMinutes(5);

  private static final Duration LONG_ENOUGH_TO_NOTICE = Duration.ofSeconds(2);

  private final Ledger ledger = new Ledger();
  private final Random random;
  private final Streams streams;
  private final List<Machine> machines;
  private final Joingate joingate;
  private final Operator operator;

  private Soak(ControlPlane plane, long seed) throws IOException {
    random = new Random(seed);
    Subnet subnet = plane.subnet();
    int port = Machine.streamPort(plane);
    streams =
        new Streams(new InetSocketAddress(subnet.balancer(), port), subnet.outsider(), ledger);
    machines =
        Stream.of(1, 2, 3, 4, 5).map(number -> Machine.start(plane, number, streams)).toList();
    FakeEtcd.cluster(machines.stream().map(Machine::etcd).toList());
    joingate =
        plane
            .joingate()
            .servers(machines.stream().map(Machine::server).toList())
            .set(
                "listeners.streams { bind = \"%s:%d\", server-port = %d }"
                    .formatted(subnet.balancer(), port, port))
            .start();
    operator = new Operator(plane, joingate, ledger);
  }

  /** Takes the minutes and the seed. */
  public static void main(String[] arguments) {
    boolean passed = false;
    try (ControlPlane plane = new ControlPlane("soak", Distribution.RKE2)) {
      System.out.printf("Seed %s. joingate logs to %s%n", arguments[1], plane.logs());
      passed =
          new Soak(plane, Long.parseLong(arguments[1]))
              .run(Duration.ofMinutes(Long.parseLong(arguments[0])));
    } catch (IOException | InterruptedException | RuntimeException | AssertionError e) {
      e.printStackTrace();
    }
    System.out.println(passed ? "PASSED" : "FAILED");
    System.exit(passed ? 0 : 1);
  }

  private boolean run(Duration length) throws IOException, InterruptedException {
    System.out.println("Warming up with one fault of each kind, then with random ones.");
    awaitAllAdmitted();
    streams.start(random);
    for (Fault fault : Fault.values()) {
      round(
          fault, machines.get(1 + fault.ordinal() % (machines.size() - 1)), LONG_ENOUGH_TO_NOTICE);
    }
    Footprint cold = rest();
    churn(length.compareTo(WARM_UP) < 0 ? length : WARM_UP);
    Footprint before = rest();
    System.out.printf("Soaking for %d min, from %s.%n", length.toMinutes(), before);
    churn(length);
    Footprint after = rest();
    after.grownSince(before).forEach(what -> ledger.violation("growth in " + what));

    System.out.println("\nWith the warm-up:");
    ledger.print();
    System.out.printf(
        "%nCold:   %s%nBefore: %s%nAfter:  %s%nViolations: %d%n",
        cold, before, after, ledger.violations());
    return ledger.violations() == 0;
  }

  private void churn(Duration length) throws InterruptedException {
    streams.start(random);
    long began = System.nanoTime();
    while (System.nanoTime() - began < length.toNanos()) {
      Thread.sleep(random.nextInt(1000, 6000));
      // The first machine never fails, so nothing excuses the end of one of its streams.
      round(
          Fault.values()[random.nextInt(Fault.values().length)],
          machines.get(random.nextInt(1, machines.size())),
          Duration.ofMillis(random.nextInt(200, 8000)));
    }
  }

  /** One fault, with a reload and a rotation during it or after it. */
  private void round(Fault fault, Machine victim, Duration length) throws InterruptedException {
    System.out.printf(
        "%tT %s: %s for %d ms%n",
        System.currentTimeMillis(), victim.server(), Ledger.name(fault), length.toMillis());
    boolean during = random.nextBoolean();
    if (fault.cuts) {
      ledger.faulted(victim.number());
    }
    fault.begin.accept(victim);
    Thread.sleep(length.toMillis());
    if (length.compareTo(LONG_ENOUGH_TO_NOTICE) >= 0 && isAdmitted(victim)) {
      ledger.violation(victim.server() + " is still admitted");
    }
    if (during) {
      makeChanges();
    }
    fault.end.accept(victim);
    if (!during) {
      makeChanges();
    }
    awaitAllAdmitted();
    ledger.recovered(victim.number());
    ledger.count("faults", 1);
  }

  private boolean isAdmitted(Machine machine) {
    return joingate.status().of(machine.server()).values().stream()
        .allMatch(standing -> standing.state().equals("admitted"));
  }

  private void makeChanges() {
    operator.reload();
    operator.rotate(machines.get(0));
  }

  private Footprint rest() throws IOException {
    streams.stop();
    operator.restoreConfiguration();
    awaitAllAdmitted();
    return Footprint.of(joingate.process().pid());
  }

  /** A server that has failed often is held out for up to a minute. */
  private void awaitAllAdmitted() {
    Wait.until("every server is admitted")
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(250))
        .until(
            joingate::status,
            status ->
                status.servers().stream()
                    .flatMap(server -> server.listeners().values().stream())
                    .allMatch(standing -> standing.state().equals("admitted")));
  }
}

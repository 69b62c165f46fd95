package dev.joingate.faults;

import dev.joingate.config.Distribution;
import dev.joingate.fixture.Client;
import dev.joingate.fixture.ControlPlane;
import dev.joingate.fixture.Server;
import dev.joingate.fixture.Traffic;
import dev.joingate.fixture.Wait;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** What {@code deploy/fault-benchmark} runs. All balancers go through each fault together. */
public final class FaultBenchmark {
  private final Executor threads = Executors.newCachedThreadPool();
  private final List<String> ownFailures = new ArrayList<>();
  private final ControlPlane plane;
  private final List<Balancer> balancers;

  private FaultBenchmark(ControlPlane plane, boolean fourthJoinsLater) {
    this.plane = plane;
    plane.found(fourthJoinsLater ? 3 : 4);
    Haproxies haproxies = new Haproxies(plane, plane.servers(4));
    balancers =
        List.of(
            Balancer.joingate(plane, plane.servers(4)),
            haproxies.guide(),
            haproxies.checkingReadyz());
  }

  /** Takes the names of the cases, or none for all. */
  public static void main(String[] arguments) {
    Set<Case> cases =
        arguments.length == 0 ? EnumSet.allOf(Case.class) : EnumSet.noneOf(Case.class);
    Stream.of(arguments).map(Case::named).forEach(cases::add);
    int status = 1;
    try (ControlPlane plane = new ControlPlane("fault-benchmark", Distribution.RKE2)) {
      System.out.println("Starting the control plane. It logs to " + plane.logs());
      new FaultBenchmark(plane, cases.stream().anyMatch(Case::isArrival)).run(cases);
      status = 0;
    } catch (InterruptedException | RuntimeException | AssertionError e) {
      e.printStackTrace();
    }
    System.exit(status);
  }

  private void run(Set<Case> cases) throws InterruptedException {
    warmUp();
    System.out.println(
        """

        | Fault | Balancer | Requests | Wrong routes | Failed | Eject | Readmit |
        |---|---|--:|--:|--:|--:|--:|\
        """);
    Traffic<Double> load =
        new Traffic<>(
            Duration.ofSeconds(1),
            ManagementFactory.getOperatingSystemMXBean()::getSystemLoadAverage);
    for (Case each : cases) {
      if (!each.isArrival() && plane.members().size() < 4) {
        plane.join(plane.server(4));
      }
      measure(each);
    }
    ownFailures.forEach(failure -> System.out.printf("%njoingate failed a request: %s%n", failure));
    DoubleSummaryStatistics loads =
        load.stop().stream().mapToDouble(one -> one).summaryStatistics();
    System.out.printf(
        "%nLoad average: %.1f, and %.1f at most, on %d cores.%n",
        loads.getAverage(), loads.getMax(), Runtime.getRuntime().availableProcessors());
  }

  /** Also proves each configuration: a balancer that cannot serve a sound cluster ends the run. */
  private void warmUp() {
    awaitSettled();
    Client client = plane.client(plane.subnet().balancer());
    for (Balancer balancer : balancers) {
      for (int i = 0; i < 20; i++) {
        Wait.until(balancer.name() + " serves both ports")
            .until(
                () ->
                    client.get(balancer.api(), "/version").ok()
                        && client.get(balancer.registration(), "/cacerts").ok());
      }
    }
  }

  private void measure(Case fault) throws InterruptedException {
    Server victim = plane.server(fault.victim);
    plane.lead(plane.server(1));
    awaitSettled();
    Client outsider = plane.client(plane.subnet().balancer());
    Client client = fault == Case.JOINER ? outsider.from(victim) : outsider;
    List<Traffic<Timeline.Sample>> watches =
        balancers.stream().map(one -> Timeline.watch(one, victim, fault.listener())).toList();
    List<Load> loads = balancers.stream().map(one -> new Load(client, one, threads)).toList();
    Thread.sleep(1000);

    long struck = fault.strike(plane, victim);
    Thread.sleep(fault.length.toMillis());
    loads.parallelStream().forEach(Load::stop);
    List<List<Load.Request>> results = loads.stream().map(Load::results).toList();
    long end = System.nanoTime();

    boolean mended = fault.mend(plane, victim);
    long recovery = System.nanoTime();
    if (mended) {
      awaitSettled();
      // For one more sample.
      Thread.sleep(200);
    }

    for (Load.Request request : results.get(0)) {
      if (!request.reply().ok()) {
        ownFailures.add(
            "%s, begun %+d ms from the fault on %s: %s"
                .formatted(
                    fault.title(),
                    (request.began() - struck) / 1_000_000,
                    victim,
                    request.reply()));
      }
    }
    for (int i = 0; i < balancers.size(); i++) {
      Timeline timeline = new Timeline(watches.get(i).stop());
      List<Load.Request> requests = results.get(i);
      long wrong =
          requests.stream()
              .filter(one -> one.began() > struck && victim.name().equals(one.reply().server()))
              .count();
      System.out.printf(
          "| %s | %s | %d | %s | %d | %s | %s |%n",
          i == 0 ? fault.title() : "",
          balancers.get(i).name(),
          requests.size(),
          fault.isOutsider() ? Long.toString(wrong) : "-",
          requests.stream().filter(one -> !one.reply().ok()).count(),
          timeline.eject(struck, end),
          mended ? timeline.readmit(end, recovery) : "-");
    }
  }

  /** Waits until every balancer offers the members on both ports, and no other server's API. */
  private void awaitSettled() {
    for (Balancer balancer : balancers) {
      for (Server server : plane.servers(4)) {
        boolean member = plane.members().contains(server);
        Wait.until("%s has %s %s".formatted(balancer.name(), server, member ? "in" : "out"))
            .until(
                () ->
                    balancer.offers().test(server, "api") == member
                        && (!member || balancer.offers().test(server, "registration")));
      }
    }
  }
}

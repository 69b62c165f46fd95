package dev.joingate.probes.sidecar;

import dev.joingate.probes.ApiserverFact;
import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Fact;
import dev.joingate.probes.Failure;
import dev.joingate.probes.SidecarReport;
import dev.joingate.probes.SidecarReport.Aged;
import dev.joingate.probes.SupervisorFact;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Random reports, as a sidecar would send them. */
final class Streams {
  static final String HEAD =
      "HTTP/1.1 200 OK\r\nConnection: close\r\n" + StreamFormat.HEARTBEAT_HEADER + ": 250\r\n\r\n";

  private Streams() {}

  /** Reports of one {@code kind}, from 0 to 15, differ only in what a heartbeat carries. */
  static SidecarReport report(Random random, int kind) {
    ApiserverFact apiserver =
        (kind & 1) == 0
            ? new ApiserverFact(null, 200, List.of())
            : new ApiserverFact(null, 500, List.of("etcd", "prüfung"));
    EtcdFact etcd =
        (kind & 2) == 0
            ? EtcdFact.of(view(random))
            : EtcdFact.failed(new Failure(Failure.Kind.REFUSED, "connection refused"));
    return new SidecarReport(
        SidecarReport.VERSION,
        random.nextLong(1L << 42),
        "rke2",
        List.of("control-plane", "etcd"),
        Set.of("0a1b"),
        aged(apiserver, random),
        aged(etcd, random),
        (kind & 4) == 0
            ? aged(new SupervisorFact(null, SupervisorFact.Latch.PASSED, ""), random)
            : null,
        (kind & 8) == 0 ? null : new SidecarReport.Drain("d1", 60_000, false, true),
        null,
        random.nextBoolean());
  }

  private static EtcdView view(Random random) {
    List<String> urls = List.of("https://192.0.2.1:2380");
    return new EtcdView(
        "5e",
        "c1",
        "a1",
        false,
        "a1",
        true,
        random.nextLong(Long.MAX_VALUE),
        List.of(new EtcdMember("a1", "m1", false, urls, urls)),
        List.of(),
        new EtcdView.Storage(
            "3.5.16",
            random.nextInt(1 << 30),
            random.nextInt(1 << 30),
            random.nextInt(1 << 30),
            random.nextInt(1 << 30),
            1 << 30));
  }

  private static <F extends Fact> Aged<F> aged(F fact, Random random) {
    return new Aged<>(
        fact,
        random.nextInt(500, 1000),
        random.nextInt(500),
        random.nextInt(2000),
        random.nextInt(2000),
        random.nextBoolean());
  }
}

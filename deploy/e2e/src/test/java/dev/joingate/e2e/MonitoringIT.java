package dev.joingate.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.joingate.config.Distribution;
import dev.joingate.fixture.ControlPlane;
import dev.joingate.fixture.Joingate;
import dev.joingate.fixture.Server;
import dev.joingate.fixture.Wait;
import dev.joingate.fixture.Watch;
import dev.joingate.fixture.programs.Outcome;
import dev.joingate.fixture.programs.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The status page in Chromium, and the metrics in Prometheus, through a join and a failure. */
class MonitoringIT {
  private static final Path MONITORING = Path.of("dist/monitoring");
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  @AutoClose private final ControlPlane plane = new ControlPlane("monitoring", Distribution.RKE2);

  @Test
  void theAlertRulesPassTheirUnitTests() {
    String promtool = Program.PROMTOOL.path().toString();
    Outcome tested =
        Outcome.of(promtool, "test", "rules", MONITORING.resolve("alerts.test.yml").toString());
    assertThat(tested.exit()).as(tested.toString()).isZero();
  }

  @Test
  void thePageAndTheMetricsFollowAJoinAndAFailure(@TempDir Path dir) throws IOException {
    List<Server> founders = plane.found(2);
    Server joiner = plane.server(3);
    String here = plane.subnet().balancer();
    // The pool's one server is joingate's own admin port.
    String pool =
        "pools.web { bind = \"%s:%d\", server-port = %d, servers = [\"%1$s\"], check.path = /livez }"
            .formatted(here, plane.subnet().sparePorts(1)[0], plane.subnet().admin());
    Joingate joingate = plane.joingate().servers(founders).set(pool).start();
    Prometheus prometheus = new Prometheus(plane, joingate.adminUrl("/metrics"), dir);
    try (Browser browser = new Browser(plane.logs())) {
      browser.open(joingate.adminUrl("/"));
      browser.awaitText("#serving", "Serving", "api: 2 admitted", "registration: 2 admitted");
      browser.awaitText("#joinable", "A server can join");
      browser.awaitText("[data-pool='web']", "Pool web", "1 admitted", here);

      plane.startLearner(joiner);
      browser.awaitText(row(joiner), "discovered", "out", "etcd learner", "not yet promoted");
      browser.awaitText("#joinable", "No server can join now", "still joining");
      plane.promote(joiner);
      joiner.startApiserver();
      joiner.startSupervisor();
      browser.awaitText("#serving", "api: 3 admitted", "registration: 3 admitted");
      browser.awaitText("#members", "leader");
      Wait.until("nothing needs explaining").until(() -> browser.text("#help").isEmpty());

      plane.lead(founders.get(0));
      joingate.awaitAdmitted(plane.servers(3));
      List<Watch> watches = Stream.generate(joingate.client()::watchNamespaces).limit(9).toList();
      browser.awaitText(row(joiner), "3 connections");
      joiner.etcd().kill();
      browser.awaitText(row(joiner), "out", "etcd unreachable", "connection refused");
      browser.awaitText("#help", "What each reason means");
      assertThat(browser.evaluate("document.querySelector('#help a').href"))
          .isEqualTo(joingate.adminUrl("/reasons").toString());
      browser.awaitText("#changes", "out → admitted", "admitted → out");
      browser.awaitText("#cluster", "3 voters, no failure to spare");
      assertThat(browser.screenshot("failure", "light"))
          .isNotEqualTo(browser.screenshot("failure", "dark"));
      assertThat(browser.scrollsSidewaysAt(380)).isFalse();
      assertMetrics(prometheus, joingate, joiner);
      watches.forEach(Watch::close);

      joiner.kill();
      plane.remove(joiner);
      Wait.until("the removed server's series go")
          .until(() -> !joingate.admin("/metrics").body().contains(joiner.address() + "\""));
      assertSelfContainedAndSafe(browser, joingate);
      joingate.process().kill();
      browser.awaitText("#lost", "No answer from joingate");
      browser.screenshot("lost", "light");
      joingate.start();
      Wait.until("the page recovers").until(() -> browser.text("#lost").isEmpty());
    }
  }

  private static void assertSelfContainedAndSafe(Browser browser, Joingate joingate) {
    assertThat(browser.consoleErrors()).isEmpty();
    assertThat(
            (List<?>)
                browser.evaluate("performance.getEntriesByType('resource').map(one => one.name)"))
        .isNotEmpty()
        .allMatch(url -> url.toString().startsWith(joingate.adminUrl("/").toString()));
    // Every text that can come from a server is markup here, and is read back in the same breath.
    String hostile =
        joingate
            .admin("/v1/status")
            .body()
            .replaceAll("\"(name|detail|server)\": \"[^\"]*\"", "\"$1\": \"" + MARKUP + "\"");
    assertThat(
            (List<?>)
                browser.evaluate(
                    "(show(" + hostile + "), [document.images.length, document.body.innerText])"))
        .satisfiesExactly(
            images -> assertThat(images).isEqualTo(0L),
            text -> assertThat(text.toString()).contains(MARKUP));
  }

  private static void assertMetrics(Prometheus prometheus, Joingate joingate, Server failed)
      throws IOException {
    String state =
        "joingate_server_state{server='%s', reason='etcd-unreachable'}".formatted(failed.address());
    Wait.until(state).until(() -> prometheus.query(state).size() == 2);
    assertThat(prometheus.query("joingate_etcd_spare_failures")).containsExactly(0.0);
    assertThat(prometheus.query("sum(joingate_connections_total{listener='api'})"))
        .containsExactly(9.0);

    List<String> queries = new ArrayList<>();
    for (JsonElement panel :
        JsonParser.parseString(Files.readString(MONITORING.resolve("dashboard.json")))
            .getAsJsonObject()
            .getAsJsonArray("panels")) {
      panel
          .getAsJsonObject()
          .getAsJsonArray("targets")
          .forEach(target -> queries.add(target.getAsJsonObject().get("expr").getAsString()));
    }
    assertThat(queries).isNotEmpty();
    for (String query : queries) {
      String expression = query.replace("$instance", ".+").replace("$__rate_interval", "1m");
      Wait.until(expression)
          .until(() -> prometheus.query(expression).stream().anyMatch(Double::isFinite));
    }

    String scrape = joingate.admin("/metrics").body();
    Set<String> served = names("# TYPE (joingate_\\w+)", scrape);
    served.remove("joingate_probe_duration_seconds_max");
    assertThat(names("(joingate_\\w+)", Files.readString(Path.of("../docs/monitoring.md"))))
        .isEqualTo(served);
    assertThat(served)
        .containsAll(names("(joingate_\\w+)", Files.readString(MONITORING.resolve("alerts.yml"))));
    Path saved = Files.writeString(Files.createTempFile("metrics", ".txt"), scrape);
    Outcome lint =
        Outcome.of(
            "sh",
            "-c",
            "exec \"$0\" check metrics <\"$1\"",
            Program.PROMTOOL.path().toString(),
            saved.toString());
    Files.delete(saved);
    assertThat(lint.exit()).as(lint.toString()).isZero();
  }

  private static Set<String> names(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(found -> found.group(1))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static String row(Server server) {
    return "tr[data-server='" + server.address() + "']";
  }
}

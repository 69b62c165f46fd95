package dev.joingate.config.importer;

import static dev.joingate.config.importer.Note.Kind.ASSUMED;
import static dev.joingate.config.importer.Note.Kind.SKIPPED;
import static dev.joingate.config.importer.Note.Kind.UNSAFE;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.config.Listener;
import dev.joingate.config.TcpPool;
import org.apiguardian.api.API;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the files here, a tilde ends a line. */
class ImportPoolsTest {
  private static final String API = "listen cp~bind :6443~server a 192.0.2.1:6443~";
  private static final String WEB = "listen web~bind :443~server w 192.0.2.31:30443 check~";
  private static final String STREAM = "server { listen 6443; proxy_pass 192.0.2.1:6443; }~";

  private static Imported pools(String text) {
    return Imported.of(text.replace('~', '\n'), Imported.POOLS);
  }

  /** The first of the lines is line 7. */
  private static Imported web(String lines) {
    return pools(API + WEB + lines);
  }

  private static Imported nginx(String stream, String upstream, String server) {
    return pools(
        "stream {~%s%s~upstream web { server 192.0.2.31:30443; %s }~server { listen 443; %s proxy_pass web; }~}"
            .formatted(STREAM, stream, upstream, server));
  }

  private static TcpPool only(Imported imported) {
    assertThat(imported.settings().host().pools()).as(imported.said(SKIPPED)).hasSize(1);
    return imported.settings().host().pools().get(0);
  }

  @Test
  void aWholeHostIsConverted() {
    Imported imported = pools(Imported.sample("whole-host.cfg"));
    assertThat(imported.listeners())
        .containsExactly("api 0.0.0.0:6443 > 6443", "registration 0.0.0.0:9345 > 9345");
    assertThat(imported.pools())
        .containsExactly(
            "ingress-http 0.0.0.0:80 > [192.0.2.31:80, 192.0.2.32:80]",
            "ingress-https 0.0.0.0:443 > [192.0.2.31:443, 192.0.2.32:443]");
    TcpPool http = imported.settings().host().pools().get(0);
    assertThat(http.check())
        .isEqualTo(new TcpPool.Check(null, "/healthz", ofSeconds(2), ofSeconds(3)));
    assertThat(http.balance()).isEqualTo(Listener.Balance.ROUND_ROBIN);
    assertThat(http.idleTimeout()).isEqualTo(ofSeconds(50));
    TcpPool https = imported.settings().host().pools().get(1);
    assertThat(https.check()).isEqualTo(new TcpPool.Check(null, null, ofSeconds(3), ofSeconds(3)));
    assertThat(https.balance()).isEqualTo(Listener.Balance.FEWEST_CONNECTIONS);
    assertThat(https.idleTimeout()).isEqualTo(ofMinutes(60));
    assertThat(https.maxConnections()).isEqualTo(8000);
    assertThat(imported.said(UNSAFE))
        .contains("line=45, kind=UNSAFE, text=pools.ingress-http: mode");
    assertThat(imported.said(SKIPPED)).contains("status page").doesNotContain("keep the old");
    assertThat(imported.result().advice()).startsWith("Every pool was converted");
  }

  @Test
  void withoutTheFlagEachPoolsNoteNamesIt() {
    Imported imported = Imported.of(Imported.sample("whole-host.cfg"));
    assertThat(imported.pools()).isEmpty();
    assertThat(imported.result().notes())
        .filteredOn(note -> note.text().startsWith("pool "))
        .hasSize(2)
        .allMatch(note -> note.text().contains("--pools"));
  }

  @ParameterizedTest
  @CsvSource({
    "192.0.2.100, *, true",
    "*, 192.0.2.100, true",
    "[2001:db8::1], *, true",
    "*, *, false",
    "127.0.0.1, [::1], false"
  })
  void oneAddressIsAFreeBind(String api, String web, boolean free) {
    String text =
        API.replace("bind :", "bind " + api + ":") + WEB.replace("bind :", "bind " + web + ":");
    assertThat(pools(text).settings().host().freeBind()).isEqualTo(free);
  }

  @Test
  void aFreeBindNeedsNoFlag() {
    assertThat(Imported.of(Imported.sample("rke2.cfg")).settings().host().freeBind()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "tcp-request connection reject unless { src 192.0.2.0/24 }|7|tcp-request",
        "use_backend web if { req.ssl_sni a.example.org }|7|use_backend",
        "use_backend other if { dst 192.0.2.9 }|7|use_backend",
        "use-server w if { src 192.0.2.9 }|7|use-server",
        "mode http~http-request deny unless { src 192.0.2.0/24 }|8|http-request",
        "mode http~redirect scheme https|8|redirect",
        "mode http~option forwardfor|8|option forwardfor",
        "bind 192.0.2.9:443 ssl crt a.pem|7|ssl: the old balancer ends TLS",
        "bind 192.0.2.9:443 accept-proxy|7|accept-proxy",
        "bind 192.0.2.9:443 interface eth1|7|interface",
        "bind lb.example.org:443|7|this bind is no IP address",
        "bind :443-450|7|this is a range",
        "server x 192.0.2.32:443 ssl verify none|7|ssl: the old balancer speaks TLS",
        "server x 192.0.2.32:443 send-proxy|7|send-proxy",
        "server x 192.0.2.32:443 send-proxy-v2-ssl|7|an option of a server",
        "server x /run/web.sock|7|this server is no host",
        "server-template x 3 _https._tcp.example.org|7|joingate reads no SRV",
        "source 192.0.2.9|7|source",
        "filter spoe config a.conf|7|this is not understood",
        "listen b~bind 192.0.2.9:443~server x 192.0.2.32:443|5|its port is shared",
        "listen b~bind 192.0.2.9:443~stats enable|5|its port is shared"
      })
  void whatWouldChangeAccessOrBytesIsLeft(String lines, int line, String why) {
    Imported imported = web(lines);
    assertThat(imported.pools()).isEmpty();
    assertThat(imported.said(SKIPPED))
        .contains(
            "line=%d, kind=SKIPPED, text=pool \"web\" on port 443 is not converted: %s"
                .formatted(line, why));
    assertThat(imported.result().advice()).startsWith("Keep HAProxy for pool \"web\" on port 443");
  }

  @Test
  void rulesOfTheFrontEndAndItsDefaultsCount() {
    String front = "frontend f~bind :80~default_backend web~%s~backend web~server w 192.0.2.31:80";
    assertThat(pools(API + front.formatted("tcp-request content reject")).pools()).isEmpty();
    String forwards = API + "defaults~mode http~option forwardfor~";
    assertThat(pools(forwards + front.formatted("")).pools()).isEmpty();
    assertThat(pools(forwards + WEB + "mode tcp").pools()).hasSize(1);
    assertThat(pools(forwards + WEB + "no option forwardfor").pools()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "balance source, balance source",
    "stick on src, stick",
    "server x 192.0.2.32:30443 backup, backup",
    "server x 192.0.2.32:30443 disabled, disabled",
    "server x 192.0.2.32:30443 weight 0, weight 0",
    "server x 192.0.2.31:30443 check weight 5, weight",
    "stats enable~mode http, stats"
  })
  void whatOnlyChangesTheSharesIsConvertedWithAWarning(String lines, String warning) {
    Imported imported = web(lines);
    assertThat(imported.pools()).containsExactly("web 0.0.0.0:443 > [192.0.2.31:30443]");
    assertThat(imported.said(UNSAFE)).contains("line=7, kind=UNSAFE, text=pools.web: " + warning);
  }

  @ParameterizedTest
  @CsvSource({
    "option httpchk, /",
    "option httpchk /up, /up",
    "option httpchk HEAD /up?a=b HTTP/1.0, /up?a=b",
    "option httpchk~http-check send meth GET uri /up~http-check expect status 200, /up",
    "option httpchk GET /up~http-check expect rstatus ^2, /up"
  })
  void anHttpCheckKeepsItsPath(String lines, String path) {
    assertThat(only(web(lines)).check().path()).isEqualTo(path);
  }

  @ParameterizedTest
  @CsvSource({
    "option httpchk GET /~http-check expect status 404",
    "option httpchk GET /~http-check expect string ok",
    "option httpchk GET /~http-check connect ssl",
    "option httpchk GET /~server x 192.0.2.32:443 check check-ssl",
    "option httpchk GET /~server x 192.0.2.32:443 check port 81",
    "option httpchk GET / HTTP/1.1\\r\\nHost:\\ hunter2",
    "option httpchk~http-check send uri /up hdr Authorization hunter2",
    "option httpchk POST /up",
    "option ssl-hello-chk",
    "option tcp-check~tcp-check send hunter2"
  })
  void aCheckThatCannotBeMadeBecomesAConnect(String lines) {
    Imported imported = web(lines);
    assertThat(only(imported).check().path()).isNull();
    assertThat(imported.said(UNSAFE)).contains("the check is now a connect");
    assertThat(imported.result().toString()).doesNotContain("hunter2");
  }

  @Test
  void soDoesOneOfAnotherPortThatExpectsAHeader() {
    Imported imported =
        pools(
            API
                + "listen web~bind :443~option httpchk GET /up"
                + "~server a 192.0.2.31 send-proxy check port 80 check-send-proxy");

    assertThat(only(imported).check().path()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"send-proxy, V1", "send-proxy-v2, V2", "send-proxy no-send-proxy, NONE"})
  void serversKeepTheirPortsNamesAndHeader(String option, TcpPool.SendProxy header) {
    Imported imported =
        pools(
            API
                + "listen web~bind :443~default-server check port 10254 "
                + option
                + "~server a 192.0.2.31~server b [2001:db8::32]:8443"
                + "~server-template c 5 workers.example.net:443");
    assertThat(imported.pools())
        .containsExactly(
            "web 0.0.0.0:443 > [192.0.2.31:443, 2001:db8::32:8443, workers.example.net:443]");
    assertThat(only(imported).sendProxy()).isEqualTo(header);
    assertThat(only(imported).check().port()).isEqualTo(10254);
  }

  @Test
  void valuesOutOfRangeAreClamped() {
    Imported imported =
        pools(
            API
                + "listen web~bind :80~maxconn 2000000~timeout client 1h~timeout server 900"
                + "~timeout check 10m~server w 192.0.2.31:80 check inter 5");
    assertThat(imported.said(ASSUMED))
        .contains(
            "limits.connections is 1000000",
            "idle-timeout is 5s",
            "check.timeout is 1m",
            "check.interval is 100ms");
    assertThat(only(imported).idleTimeout()).isEqualTo(ofSeconds(5));
    assertThat(only(web("timeout tunnel 0")).idleTimeout().toDays()).isEqualTo(30);
  }

  @Test
  void eachBindThatIsNotCoveredGetsAPool() {
    Imported imported = pools(API + "listen web~bind :80,:::80,:9350~server w 192.0.2.31");
    assertThat(imported.pools())
        .containsExactly(
            "web 0.0.0.0:80 > [192.0.2.31:80]", "web-2 0.0.0.0:9350 > [192.0.2.31:9350]");
    assertThat(imported.said(UNSAFE))
        .contains("pools.web-2: this wildcard took one IP version")
        .doesNotContain("pools.web: this wildcard");
  }

  @Test
  void rulesOnThePortAreFollowed() {
    assertThat(
            pools(
                    API
                        + "frontend f~bind :80,:443~use_backend a if { dst_port 80 }"
                        + "~default_backend b~backend a~server w 192.0.2.31:30080"
                        + "~backend b~server w 192.0.2.31:30443")
                .pools())
        .containsExactly("a 0.0.0.0:80 > [192.0.2.31:30080]", "b 0.0.0.0:443 > [192.0.2.31:30443]");
  }

  @ParameterizedTest
  @CsvSource({
    "api, api-2",
    "servers, servers-2",
    "Web.Example:TLS_, web-example-tls",
    "443, port-443",
    "the-ingress-controllers-of-the-shop, the-ingress-controllers-of"
  })
  void namesAreMadeValid(String old, String name) {
    assertThat(only(pools(API + WEB.replace("web", old))).name()).isEqualTo(name);
  }

  @Test
  void anotherClustersApiIsNoPlainPool() {
    Imported imported =
        Imported.of(
            (API + "listen two~bind :7443~server b 203.0.113.1:6443").replace('~', '\n'),
            new Choices(null, "cp", null, null, false, true));
    assertThat(imported.pools()).isEmpty();
    assertThat(imported.said(SKIPPED)).contains("a control plane's", "--api-pool");
  }

  @Test
  void poolsBeyondTheLimitAreLeft() {
    StringBuilder text = new StringBuilder(API + "listen web~server w 192.0.2.31~");
    for (int port = 30_000; port < 30_065; port++) {
      text.append("bind :").append(port).append('~');
    }
    Imported imported = pools(text.toString());
    assertThat(imported.pools()).hasSize(64);
    assertThat(imported.result().advice()).contains("on port 30064");
  }

  @Test
  void aFrontEndThatAnswersByItselfKeepsTheOldBalancer() {
    assertThat(
            web("frontend plain~bind :80~mode http~stats enable~redirect scheme https")
                .result()
                .advice())
        .startsWith("Keep HAProxy for frontend \"plain\".");
  }

  @Test
  void nginxsSettingsAreCarriedOver() {
    Imported imported =
        nginx(
            "proxy_protocol on; proxy_timeout 5; limit_conn_zone $binary_remote_addr zone=a:1m;",
            "least_conn; server 192.0.2.32:443; server 192.0.2.33:443 backup;",
            "proxy_timeout 1h30m; limit_conn a 20; health_check port=10254 interval=5;");
    assertThat(imported.pools())
        .containsExactly("web 0.0.0.0:443 > [192.0.2.31:30443, 192.0.2.32:443]");
    TcpPool pool = only(imported);
    assertThat(pool.sendProxy()).isEqualTo(TcpPool.SendProxy.V1);
    assertThat(pool.balance()).isEqualTo(Listener.Balance.FEWEST_CONNECTIONS);
    assertThat(pool.idleTimeout()).isEqualTo(ofMinutes(90));
    assertThat(pool.maxPerSource()).isEqualTo(20);
    assertThat(pool.check()).isEqualTo(new TcpPool.Check(10254, null, ofSeconds(5), ofSeconds(2)));
    assertThat(imported.result().advice()).endsWith("joingate can replace nginx.");
    assertThat(only(nginx("proxy_protocol on;", "", "proxy_protocol off;")).sendProxy())
        .isEqualTo(TcpPool.SendProxy.NONE);
  }

  @ParameterizedTest
  @CsvSource({
    "deny all;, '', deny",
    "'', allow 192.0.2.0/24; deny all;, deny",
    "include a.conf; } deny all; stream {, '', deny",
    "'', include office.conf;, include",
    "'', proxy_ssl on;, proxy_ssl",
    "'', listen [::]:443 ssl;, ssl",
    "'', listen [::]:443 proxy_protocol;, proxy_protocol",
    "'', server_name a.example.org;, server_name",
    "'', js_access check;, this is not understood"
  })
  void nginxsRulesKeepAPoolFromBeingConverted(String stream, String server, String why) {
    Imported imported = nginx(stream, "", server);
    assertThat(imported.pools()).isEmpty();
    assertThat(imported.said(SKIPPED)).contains("is not converted: " + why);
  }

  @Test
  void udpStaysWithNginx() {
    Imported imported = nginx("", "", "listen 443 udp;");
    assertThat(imported.pools()).hasSize(1);
    assertThat(imported.result().advice()).startsWith("Keep nginx for the UDP port on line 5");
  }
}

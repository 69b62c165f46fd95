package dev.joingate.probes.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;

/** An RKE2 or K3s supervisor, ready until told otherwise. */
public final class FakeSupervisor extends FakeHttpServer {
  private final String readyzPath;
  private volatile String password;
  private volatile String readyz = response(200, "ok");

  /** The product is rke2 or k3s, and the password is that of the user "node". */
  public FakeSupervisor(TestPki certificate, String product, String password) {
    super(certificate);
    this.readyzPath = "/v1-" + product + "/readyz";
    this.password = password;
  }

  public void ready() {
    readyz(200, "ok");
  }

  public void notReady() {
    readyz(503, "{\"kind\":\"Status\",\"message\":\"runtime core not ready\",\"code\":503}");
  }

  public void readyz(int status, String body) {
    readyz = response(status, body);
  }

  public void password(String next) {
    password = next;
  }

  /** How many requests would have cost a real supervisor a password hash. */
  public long hashes() {
    return requests().stream().filter(seen -> seen.authorization().startsWith("Basic ")).count();
  }

  @Override
  String respond(Seen request) {
    if (request.path().equals("/ping")) {
      return response(200, "pong");
    }
    if (!request.path().equals(readyzPath)) {
      return response(404, "404 page not found");
    }
    String node = Base64.getEncoder().encodeToString(("node:" + password).getBytes(UTF_8));
    return request.authorization().equals("Basic " + node)
        ? readyz
        : response(401, "not authorized");
  }
}

package dev.joingate.probes.testing;

/** An apiserver, ready until told otherwise. Any path but /readyz answers with its IP address. */
public final class FakeApiserver extends FakeHttpServer {
  private volatile String readyz = response(200, "ok");

  public FakeApiserver(TestPki certificate) {
    super(certificate);
  }

  public void ready() {
    readyz(200, "ok");
  }

  /** Fails these checks, such as "etcd" or "shutdown". */
  public void failing(String... checks) {
    StringBuilder body = new StringBuilder("[+]ping ok\n");
    for (String check : checks) {
      body.append("[-]").append(check).append(" failed: reason withheld\n");
    }
    readyz(500, body + "readyz check failed\n");
  }

  public void readyz(int status, String body) {
    readyz = response(status, body);
  }

  @Override
  String respond(Seen request) {
    return request.path().equals("/readyz")
        ? readyz
        : response(200, address().getAddress().getHostAddress());
  }
}

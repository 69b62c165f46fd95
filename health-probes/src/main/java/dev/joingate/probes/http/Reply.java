package dev.joingate.probes.http;

/** An HTTP answer. The body is bounded, but not yet safe to print. */
record Reply(int status, String body) {
  boolean ok() {
    return status == 200;
  }

  boolean denied() {
    return status == 401 || status == 403;
  }
}

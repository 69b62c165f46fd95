package dev.joingate.http;

/** A whole response. */
public record Reply(int status, String contentType, String body) {
  public static Reply text(int status, String line) {
    return new Reply(status, "text/plain; charset=utf-8", line + "\n");
  }

  public static Reply json(String body) {
    return new Reply(200, "application/json", body + "\n");
  }
}

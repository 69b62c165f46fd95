package dev.joingate.probes;

/** Why a question got no usable answer. The detail is one plain phrase, without secrets. */
public record Failure(Kind kind, String detail) {
  public Failure {
    detail = Text.printable(detail);
  }

  /** The ways in which asking can fail. */
  public enum Kind {
    /** The machine is there, but refused, reset or closed the connection, or spoke nonsense. */
    REFUSED,
    /** No route, or nothing came back before the deadline. A firewall looks like this too. */
    SILENT,
    CREDENTIALS_MISSING,
    CREDENTIALS_REJECTED,
    UNTRUSTED_CERTIFICATE
  }
}

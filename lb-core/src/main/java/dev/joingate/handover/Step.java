package dev.joingate.handover;

import static org.apiguardian.api.API.Status.INTERNAL;

import org.apiguardian.api.API;

/** The messages of a hand-over, in their order. The codes are part of the format. */
@API(status = INTERNAL)
public enum Step {
  /** From the successor: {@link Messages.Hello}. */
  HELLO(1),
  /** {@link Messages.Offer}, with the sockets that systemd holds. */
  OFFER(2),
  /** From the successor: it can decide. The daemon holds operators' orders back from here on. */
  READY(3),
  /** {@link Messages.State}, as it is now. */
  STATE(4),
  /** From the successor: stop relaying now. */
  PAUSE(5),
  /** A relay's listening sockets. This and the next two come once more if there are pools. */
  LISTENERS(6),
  /** Some connections, with their sockets and unsent bytes. It is repeated. */
  CONNECTIONS(7),
  ALL_SENT(8),
  /** From the successor. The connections are its own from the moment that this has been sent. */
  CONFIRM(9),
  /** From the successor: it relays. Once this has been sent, it is the daemon. */
  SERVING(10),
  /** The counters, with the listening sockets of the admin and check ports. */
  PORTS(11),
  /** The old daemon listens on nothing any more. */
  RELEASED(12),
  /** From the successor: every port and the command socket are open. */
  FINISHED(13),
  /** From either, in place of any other: why it gives up. */
  FAILED(99);

  final int code;

  Step(int code) {
    this.code = code;
  }
}

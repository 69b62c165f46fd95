package dev.joingate.checks;

import dev.joingate.http.Reply;
import dev.joingate.probes.Text;

/** What another balancer should do with a server, and why. */
record Advice(Action action, String reason, String detail) {
  enum Action {
    USE,
    /** Send it nothing new, and leave its connections alone. */
    DRAIN,
    AVOID
  }

  static Advice avoid(String reason, String detail) {
    return new Advice(Action.AVOID, reason, Text.printable(detail));
  }

  Reply asHttp() {
    return Reply.text(
        action == Action.USE ? 200 : 503, reason + ": " + Text.printable(detail, 600));
  }

  /**
   * A drain is a weight of 0. The agent's own {@code drain} can be undone only by {@code ready},
   * which would also cancel a drain or maintenance that the operator set in HAProxy.
   */
  String asAgentLine() {
    return switch (action) {
      case USE -> "up 100%\n";
      case DRAIN -> "up 0% #" + reason + "\n";
      case AVOID -> "down #" + Text.printable(reason + ": " + detail, 200) + "\n";
    };
  }
}

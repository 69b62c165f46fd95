package dev.joingate.cli;

import dev.joingate.admin.Order;
import picocli.CommandLine.Command;

@Command(
    name = "adopt",
    description = {
      "Make a server's cluster the one that joingate serves, as after a restore.",
      "The old cluster's servers go out at once, and their connections are closed."
    })
final class AdoptCommand extends ServerOrder {
  AdoptCommand() {
    super(Order.Verb.ADOPT);
  }
}

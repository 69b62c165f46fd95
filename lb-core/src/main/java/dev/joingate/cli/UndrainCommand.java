package dev.joingate.cli;

import dev.joingate.admin.Order;
import picocli.CommandLine.Command;

@Command(
    name = "undrain",
    description = "Let a drained server take connections again, once it passes.")
final class UndrainCommand extends ServerOrder {
  UndrainCommand() {
    super(Order.Verb.UNDRAIN);
  }
}

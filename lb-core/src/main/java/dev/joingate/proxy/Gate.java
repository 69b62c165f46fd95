package dev.joingate.proxy;

import dev.joingate.routing.Table;

/** What the relay needs from the rest of joingate. Called on the event loops: nothing may block. */
public interface Gate {
  Table table();

  /** The time on the table's clock. */
  long now();

  /** Asks for a server to be probed soon, because it failed a client or a client waits for it. */
  void probe(String serverId);
}

package dev.joingate.faults;

import static java.util.Objects.requireNonNull;

import dev.joingate.fixture.ControlPlane;
import dev.joingate.fixture.Joingate;
import dev.joingate.fixture.Server;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * One contender, on the fixed address.
 *
 * @param offers whether, by its own status, it gives a server new connections on a listener
 */
record Balancer(String name, int api, int registration, BiPredicate<Server, String> offers) {
  /** Default settings. A late server is not offered, since prompt ones are left. */
  static Balancer joingate(ControlPlane plane, List<Server> servers) {
    Joingate joingate = plane.joingate().servers(servers).start();
    return new Balancer(
        "joingate",
        plane.subnet().api(),
        plane.subnet().registration(),
        (server, listener) ->
            requireNonNull(joingate.status().of(server).get(listener)).state().equals("admitted"));
  }
}

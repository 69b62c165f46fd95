package dev.joingate.control;

import dev.joingate.admission.Reason;
import dev.joingate.admission.State;
import dev.joingate.discovery.Server;
import java.time.Instant;

/** One server's change of state, or of reason, on one listener. */
public record Change(
    Instant time,
    Server server,
    String listener,
    State from,
    State to,
    Reason reason,
    String detail) {}

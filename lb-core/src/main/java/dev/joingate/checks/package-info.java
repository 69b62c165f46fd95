/**
 * The table as other balancers see it: HTTP checks, HAProxy's agent protocol, a TCP port, and a
 * sidecar's facts. Everything is answered from the latest snapshot; nothing here probes or changes
 * state.
 */
@NullMarked
package dev.joingate.checks;

import org.jspecify.annotations.NullMarked;

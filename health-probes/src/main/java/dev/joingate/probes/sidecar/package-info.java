/** Reads a sidecar's facts, for a balancer that holds no credentials. */
@NullMarked
package dev.joingate.probes.sidecar;

import org.jspecify.annotations.NullMarked;

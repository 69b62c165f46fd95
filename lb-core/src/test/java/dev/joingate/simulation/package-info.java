/** A simulated control plane, on a fake clock, around the real {@code Control}. */
@NullMarked
package dev.joingate.simulation;

import org.jspecify.annotations.NullMarked;

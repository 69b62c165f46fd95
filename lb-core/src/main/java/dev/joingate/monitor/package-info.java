/** Schedules the probes, and stamps each fact with when it was asked for and answered. */
@NullMarked
package dev.joingate.monitor;

import org.jspecify.annotations.NullMarked;

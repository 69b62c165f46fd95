/** The table and the relay's counters, as Prometheus metrics. */
@NullMarked
package dev.joingate.metrics;

import org.jspecify.annotations.NullMarked;

/**
 * Pure: from the previous decision, the observations and the time, a verdict for each server and
 * listener.
 */
@NullMarked
package dev.joingate.admission;

import org.jspecify.annotations.NullMarked;

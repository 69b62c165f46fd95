/** Pure: turns observations into findings, each with its evidence and its fix. */
@NullMarked
package dev.joingate.doctor;

import org.jspecify.annotations.NullMarked;

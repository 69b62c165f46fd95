/** The commands, and all the wiring. */
@NullMarked
package dev.joingate.cli;

import org.jspecify.annotations.NullMarked;

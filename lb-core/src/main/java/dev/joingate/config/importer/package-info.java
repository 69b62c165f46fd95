/** Turns an HAProxy or nginx file into a joingate configuration, and says what it left behind. */
@NullMarked
package dev.joingate.config.importer;

import org.jspecify.annotations.NullMarked;

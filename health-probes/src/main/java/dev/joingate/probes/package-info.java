/** Asks servers and reports facts. It holds no policy: what a fact means is decided elsewhere. */
@NullMarked
package dev.joingate.probes;

import org.jspecify.annotations.NullMarked;

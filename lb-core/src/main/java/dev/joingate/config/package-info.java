/** Turns HOCON and command-line options into validated settings. */
@NullMarked
package dev.joingate.config;

import org.jspecify.annotations.NullMarked;

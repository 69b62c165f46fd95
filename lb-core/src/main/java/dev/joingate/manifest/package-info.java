/** Describes joingate's static pods; it reads and writes no file. */
@NullMarked
package dev.joingate.manifest;

import org.jspecify.annotations.NullMarked;

/** A small HTTP server for the read-only endpoints, on a thread apart from the relay. */
@NullMarked
package dev.joingate.http;

import org.jspecify.annotations.NullMarked;

/** Keeps one verified TLS connection for each probe, and puts its failures into plain words. */
@NullMarked
package dev.joingate.probes.net;

import org.jspecify.annotations.NullMarked;

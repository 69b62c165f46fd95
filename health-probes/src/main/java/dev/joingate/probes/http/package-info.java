/** Asks apiservers and supervisors, over HTTP/1.1. */
@NullMarked
package dev.joingate.probes.http;

import org.jspecify.annotations.NullMarked;

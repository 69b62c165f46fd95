/** Pure: turns verdicts into one immutable table, and picks a server for a client from it. */
@NullMarked
package dev.joingate.routing;

import org.jspecify.annotations.NullMarked;

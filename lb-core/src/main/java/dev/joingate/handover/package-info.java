/** What a daemon and its successor say to each other, and the socket that carries it. */
@NullMarked
package dev.joingate.handover;

import org.jspecify.annotations.NullMarked;

/** Speaks systemd's protocols: readiness, the watchdog and inherited sockets. */
@NullMarked
package dev.joingate.systemd;

import org.jspecify.annotations.NullMarked;

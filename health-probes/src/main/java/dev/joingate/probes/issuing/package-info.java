/** Signs a client certificate with no rights, and writes credentials to a private folder. */
@NullMarked
package dev.joingate.probes.issuing;

import org.jspecify.annotations.NullMarked;

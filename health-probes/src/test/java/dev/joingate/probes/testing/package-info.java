/** Certificates and scriptable stand-in servers, shared by every module's tests. */
@NullMarked
package dev.joingate.probes.testing;

import org.jspecify.annotations.NullMarked;

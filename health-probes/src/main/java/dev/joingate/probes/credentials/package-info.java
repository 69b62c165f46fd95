/** Reads certificates, keys, kubeconfigs and tokens, and follows their files as they change. */
@NullMarked
package dev.joingate.probes.credentials;

import org.jspecify.annotations.NullMarked;

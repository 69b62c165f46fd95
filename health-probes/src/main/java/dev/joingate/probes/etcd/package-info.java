/** Asks etcd members, over gRPC. */
@NullMarked
package dev.joingate.probes.etcd;

import org.jspecify.annotations.NullMarked;

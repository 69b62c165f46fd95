/** Pure: whether an etcd member may be removed, and what that does to the quorum. */
@NullMarked
package dev.joingate.members;

import org.jspecify.annotations.NullMarked;

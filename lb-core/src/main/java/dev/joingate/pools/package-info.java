/** Plain TCP pools: their servers, checks and drains, on a relay of their own. */
@NullMarked
package dev.joingate.pools;

import org.jspecify.annotations.NullMarked;

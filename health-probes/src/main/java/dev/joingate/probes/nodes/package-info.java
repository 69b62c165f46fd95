/** Reads a cluster's Nodes, a page at a time, and keeps only a bounded summary. */
@NullMarked
package dev.joingate.probes.nodes;

import org.jspecify.annotations.NullMarked;

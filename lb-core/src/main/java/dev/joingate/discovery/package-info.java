/** Works out the servers from the configuration, DNS and the home cluster's member list. */
@NullMarked
package dev.joingate.discovery;

import org.jspecify.annotations.NullMarked;

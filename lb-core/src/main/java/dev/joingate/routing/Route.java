package dev.joingate.routing;

import java.net.InetSocketAddress;

/**
 * A server that may take new connections on a listener.
 *
 * @param prompt admitted and not in doubt, as opposed to a last resort
 * @param verifiedAt when the oldest of its passing probes began, or {@link Loop#NEVER}
 * @param rampFrom when its share began to ramp up, or {@link Loop#NEVER} if it has its full share
 */
public record Route(
    String serverId, InetSocketAddress target, boolean prompt, long verifiedAt, long rampFrom) {}

package dev.joingate.admission;

import static org.apiguardian.api.API.Status.INTERNAL;

import org.apiguardian.api.API;

/**
 * A server's recent falls on one listener, as one daemon tells them to the next.
 *
 * @param held it is being kept out for them
 */
@API(status = INTERNAL)
public record Flapping(
    String listener, String server, int falls, long changedAgoMillis, boolean held) {}

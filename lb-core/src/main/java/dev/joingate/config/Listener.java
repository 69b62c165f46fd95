package dev.joingate.config;

import java.net.InetSocketAddress;

/**
 * A port that joingate serves.
 *
 * @param bind a wildcard address takes both IPv4 and IPv6
 * @param serverPort where its connections go, unless a server has a port of its own
 */
public record Listener(String name, InetSocketAddress bind, int serverPort) {
  public static final String API = "api";
  public static final String REGISTRATION = "registration";
}

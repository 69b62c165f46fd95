package dev.joingate.probes;

import org.jspecify.annotations.Nullable;

/**
 * What one connection to a port showed.
 *
 * @param certificate there whenever the server sent one, even if the connection then failed
 */
public record PortFact(
    @Nullable Failure failure,
    @Nullable ShownCertificate certificate,
    @Nullable ClockOffset clock) {
  public static final PortFact OPEN = new PortFact(null, null, null);

  public static PortFact failed(Failure failure) {
    return new PortFact(failure, null, null);
  }
}

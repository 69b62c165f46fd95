package dev.joingate.probes;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * A certificate as a server presented it.
 *
 * @param issuer its name and the start of its key's id, since every kubeadm CA has the same name
 */
public record ShownCertificate(
    String fingerprint,
    List<String> addresses,
    List<String> dnsNames,
    String issuer,
    Instant notAfter,
    Signer signer) {
  public ShownCertificate {
    addresses = List.copyOf(addresses);
    dnsNames = List.copyOf(dnsNames);
  }

  /** Whether a client would accept it for this canonical address or lower-case name. */
  public boolean covers(String host) {
    if (host.contains(":") || host.matches("[0-9.]+")) {
      return addresses.contains(host);
    }
    int dot = host.indexOf('.');
    return dnsNames.contains(host) || (dot > 0 && dnsNames.contains("*" + host.substring(dot)));
  }

  /** Its names, as one bounded line. */
  public String listed() {
    List<String> all = new ArrayList<>(addresses);
    all.addAll(dnsNames);
    return all.isEmpty() ? "nothing" : Text.printable(String.join(", ", all), 160);
  }

  /** Who signed it, whatever its dates. */
  public enum Signer {
    OUR_CA,
    OTHER_CA,
    /** There was no CA to compare with. */
    UNKNOWN
  }
}

package dev.joingate.probes.credentials;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * The credentials as the status shows them.
 *
 * @param loaded whether every configured credential, the token included, is in use
 * @param problems files that are waited for, and changes that were refused
 * @param authorities the SHA-256, in hex, of each public key in the apiserver's CA bundle
 */
public record CredentialState(
    boolean loaded, List<String> problems, List<Expiry> expiries, Set<String> authorities) {
  public CredentialState {
    problems = List.copyOf(problems);
    expiries = List.copyOf(expiries);
    authorities = Set.copyOf(authorities);
  }

  /** When a certificate in use runs out. The name is one such as "etcd client certificate". */
  public record Expiry(String name, Path file, Instant notAfter) {}
}

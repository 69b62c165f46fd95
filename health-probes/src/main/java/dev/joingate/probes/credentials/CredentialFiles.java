package dev.joingate.probes.credentials;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where the credentials are. The files need not exist yet.
 *
 * @param etcd null where no etcd is probed
 * @param tokenFile null where the supervisor's readyz is not asked
 */
public record CredentialFiles(Source apiserver, @Nullable Pem etcd, @Nullable Path tokenFile) {
  /** The files behind one TLS identity. */
  public sealed interface Source {}

  /** A CA bundle, and a client certificate with its key or neither. */
  public record Pem(Path ca, @Nullable Path cert, @Nullable Path key) implements Source {}

  /** The current context of a kubeconfig. Its server address is not used. */
  public record Kubeconfig(Path file) implements Source {}
}

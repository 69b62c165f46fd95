package dev.joingate.probes.credentials;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Whom joingate trusts, and who it says it is.
 *
 * @param bearer a kubeconfig's token, which goes to the apiserver only
 */
public record Identity(
    Authority authority, @Nullable ClientCertificate certificate, @Nullable Token bearer) {
  static Identity read(CredentialFiles.Source source, Reading reading) {
    if (source instanceof CredentialFiles.Kubeconfig kubeconfig) {
      return KubeconfigReader.read(kubeconfig.file(), reading);
    }
    CredentialFiles.Pem pem = (CredentialFiles.Pem) source;
    Path cert = pem.cert();
    if (cert == null) {
      if (pem.key() != null) {
        throw new BadCredentials(pem.key(), "this key has no certificate", "set cert too");
      }
      return new Identity(new Authority(reading.read(pem.ca())), null, null);
    }
    Path key = Objects.requireNonNullElse(pem.key(), cert);
    reading.require(List.of(pem.ca(), cert, key));
    return new Identity(
        new Authority(reading.read(pem.ca())),
        ClientCertificate.read(reading.read(cert), reading.read(key)),
        null);
  }

  List<CredentialState.Expiry> expiries(String owner, Instant now) {
    List<CredentialState.Expiry> expiries = new ArrayList<>();
    expiries.add(
        new CredentialState.Expiry(owner + " CA", authority.file(), authority.notAfter(now)));
    if (certificate != null) {
      expiries.add(
          new CredentialState.Expiry(
              owner + " client certificate",
              certificate.file(),
              certificate.chain().get(0).getNotAfter().toInstant()));
    }
    return expiries;
  }
}

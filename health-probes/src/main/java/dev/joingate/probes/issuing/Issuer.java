package dev.joingate.probes.issuing;

import dev.joingate.probes.credentials.ClientCertificate;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Signs client certificates that Kubernetes authenticates and grants nothing of their own. */
public final class Issuer {
  private static final Duration CLOCK_SKEW = Duration.ofHours(1);
  private static final SecureRandom RANDOM = new SecureRandom();

  private final PrivateKey key;

  /** The signing CA, then those of its issuers that its file holds. */
  private final List<X509Certificate> path = new ArrayList<>();

  /** A new identity. The chain is its certificate, then any intermediate CAs. */
  public record Issued(String user, List<X509Certificate> chain, PrivateKey key) {
    @Override
    public String toString() {
      return user;
    }
  }

  /** Takes a CA's certificate with its key. */
  public Issuer(ClientCertificate ca) {
    key = ca.key();
    Optional<X509Certificate> next = Optional.of(ca.chain().get(0));
    while (next.isPresent()) {
      X509Certificate current = next.get();
      path.add(current);
      next =
          ca.chain().stream()
              .filter(other -> !isRoot(current) && !path.contains(other))
              .filter(
                  other -> other.getSubjectX500Principal().equals(current.getIssuerX500Principal()))
              .max(Comparator.comparing(X509Certificate::getNotAfter));
    }
  }

  /** Why nothing that this CA signs would be accepted, as a predicate. */
  public Optional<String> unfit(Instant now) {
    X509Certificate ca = path.get(0);
    // A version 1 certificate has no way to say that it is a CA.
    if (ca.getBasicConstraints() < 0 && ca.getVersion() >= 3) {
      return Optional.of("is not a CA's certificate");
    }
    Instant start = ca.getNotBefore().toInstant();
    if (start.isAfter(now)) {
      return Optional.of("is not valid until " + start);
    }
    return end().isAfter(now) ? Optional.empty() : Optional.of("expired at " + end());
  }

  /** The name is random, so that no binding can name it, and has no O, which would be a group. */
  public Issued issue(Instant now, Duration life) {
    String user = "joingate-probe-" + HexFormat.of().toHexDigits(RANDOM.nextLong());
    X509Certificate ca = path.get(0);
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      KeyPair pair = generator.generateKeyPair();
      X509v3CertificateBuilder builder =
          new JcaX509v3CertificateBuilder(
                  ca,
                  new BigInteger(127, RANDOM).setBit(126),
                  Date.from(
                      Collections.max(
                          List.of(now.minus(CLOCK_SKEW), ca.getNotBefore().toInstant()))),
                  Date.from(Collections.min(List.of(now.plus(life), end()))),
                  new X500Principal("CN=" + user),
                  pair.getPublic())
              .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
              .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
              .addExtension(
                  Extension.extendedKeyUsage,
                  false,
                  new ExtendedKeyUsage(KeyPurposeId.id_kp_clientAuth));
      SubjectKeyIdentifier id =
          SubjectKeyIdentifier.fromExtensions(new JcaX509CertificateHolder(ca).getExtensions());
      if (id != null) {
        builder.addExtension(
            Extension.authorityKeyIdentifier,
            false,
            new AuthorityKeyIdentifier(id.getKeyIdentifier()));
      }
      List<X509Certificate> chain = new ArrayList<>();
      chain.add(
          new JcaX509CertificateConverter()
              .getCertificate(builder.build(new JcaContentSignerBuilder(algorithm()).build(key))));
      path.stream().filter(each -> !isRoot(each)).forEach(chain::add);
      return new Issued(user, List.copyOf(chain), pair.getPrivate());
    } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
      throw new IllegalStateException(
          "This Java runtime cannot sign with a key that it has read", e);
    }
  }

  private Instant end() {
    return Collections.min(path.stream().map(each -> each.getNotAfter().toInstant()).toList());
  }

  private String algorithm() {
    return switch (key.getAlgorithm()) {
      case "EC" -> "SHA256withECDSA";
      case "RSA" -> "SHA256withRSA";
      case "EdDSA" -> "Ed25519";
      default -> key.getAlgorithm();
    };
  }

  private static boolean isRoot(X509Certificate certificate) {
    return certificate.getSubjectX500Principal().equals(certificate.getIssuerX500Principal());
  }
}

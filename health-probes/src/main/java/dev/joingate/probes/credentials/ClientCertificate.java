package dev.joingate.probes.credentials;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.util.io.pem.PemObject;
import org.jspecify.annotations.Nullable;

/** A certificate chain and the key that is proven to belong to its first certificate. */
public final class ClientCertificate {
  private static final int LONGEST_CHAIN = 10;

  private final Path file;
  private final List<X509Certificate> chain;
  private final PrivateKey key;

  private ClientCertificate(Path file, List<X509Certificate> chain, PrivateKey key) {
    this.file = file;
    this.chain = List.copyOf(chain);
    this.key = key;
  }

  static ClientCertificate read(Content certificates, Content keyFile) {
    List<X509Certificate> chain = new ArrayList<>(PemBlocks.certificates(certificates));
    if (chain.size() > LONGEST_CHAIN) {
      throw certificates.bad(
          "holds " + chain.size() + " certificates",
          "give the client certificate and its issuers only");
    }
    ASN1Encodable parsed = parse(keyFile);
    for (int i = 0; i < chain.size(); i++) {
      PrivateKey key = matching(parsed, chain.get(i).getPublicKey());
      if (key != null) {
        chain.add(0, chain.remove(i));
        return new ClientCertificate(certificates.file(), chain, key);
      }
    }
    throw keyFile.bad(
        "holds a key that does not match the certificate in " + certificates.file(),
        "copy the certificate and its key together, since a renewal replaces both");
  }

  public Path file() {
    return file;
  }

  public List<X509Certificate> chain() {
    return chain;
  }

  public PrivateKey key() {
    return key;
  }

  private static ASN1Encodable parse(Content content) {
    PemObject block = PemBlocks.key(content);
    ASN1Encodable parsed;
    try {
      parsed =
          switch (block.getType()) {
            case "EC PRIVATE KEY" -> ECPrivateKey.getInstance(block.getContent());
            case "RSA PRIVATE KEY" -> RSAPrivateKey.getInstance(block.getContent());
            case "PRIVATE KEY" -> PrivateKeyInfo.getInstance(block.getContent());
            default -> null;
          };
    } catch (RuntimeException | StackOverflowError e) {
      throw content.bad("holds a damaged key", "copy it again, whole, from the server");
    }
    if (parsed == null) {
      throw content.bad(
          "holds a kind of key that is not for TLS", "give a SEC1, PKCS#1 or PKCS#8 key");
    }
    return parsed;
  }

  /** The private key, if the public one verifies its signature. */
  private static @Nullable PrivateKey matching(ASN1Encodable parsed, PublicKey publicKey) {
    try {
      // The JDK reads only PKCS#8, which is either older form together with the algorithm's name.
      PrivateKeyInfo info =
          parsed instanceof PrivateKeyInfo whole
              ? whole
              : new PrivateKeyInfo(
                  SubjectPublicKeyInfo.getInstance(publicKey.getEncoded()).getAlgorithm(), parsed);
      String algorithm = publicKey.getAlgorithm();
      PrivateKey key =
          KeyFactory.getInstance(algorithm)
              .generatePrivate(new PKCS8EncodedKeySpec(info.getEncoded()));
      Signature signature =
          Signature.getInstance(
              switch (algorithm) {
                case "EC" -> "SHA256withECDSA";
                case "RSA" -> "SHA256withRSA";
                default -> algorithm;
              });
      signature.initSign(key);
      signature.update(publicKey.getEncoded());
      byte[] signed = signature.sign();
      signature.initVerify(publicKey);
      signature.update(publicKey.getEncoded());
      return signature.verify(signed) ? key : null;
    } catch (GeneralSecurityException | IOException | RuntimeException e) {
      return null;
    }
  }
}

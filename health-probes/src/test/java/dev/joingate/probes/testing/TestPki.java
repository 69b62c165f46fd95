package dev.joingate.probes.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.jspecify.annotations.Nullable;

/**
 * A certificate with its key, which can issue others if it is a CA.
 *
 * <pre>{@code
 * TestPki ca = TestPki.ca("server-ca");
 * TestPki server = ca.leaf("CN=kube-apiserver").names("127.0.0.1", "kubernetes").issue();
 * server.writeChain(dir.resolve("tls.crt"));
 * server.writeKey(dir.resolve("tls.key"), KeyFormat.SEC1);
 * SSLContext context = server.sslContext(ca);
 * }</pre>
 */
public final class TestPki {
  /** SEC1 is for EC keys only, and PKCS#1 for RSA keys only. */
  public enum KeyFormat {
    SEC1,
    PKCS1,
    PKCS8
  }

  private static final AtomicLong SERIAL = new AtomicLong(System.currentTimeMillis());

  private final KeyPair keys;
  private final List<X509Certificate> chain;

  private TestPki(KeyPair keys, List<X509Certificate> chain) {
    this.keys = keys;
    this.chain = List.copyOf(chain);
  }

  /** A self-signed EC authority. */
  public static TestPki ca(String subject) {
    return root(subject).issue();
  }

  /** A self-signed authority, to be adjusted before it is issued. */
  public static Request root(String subject) {
    return new Request(null, subject, true);
  }

  /** A certificate for servers and clients alike. The subject is a bare name or "CN=a,O=b". */
  public Request leaf(String subject) {
    return new Request(this, subject, false);
  }

  public Request intermediate(String subject) {
    return new Request(this, subject, true);
  }

  public X509Certificate certificate() {
    return chain.get(0);
  }

  /** This certificate, then its issuers up to the root. */
  public List<X509Certificate> chain() {
    return chain;
  }

  public PrivateKey key() {
    return keys.getPrivate();
  }

  public String certPem() {
    return pem(certificate());
  }

  public String chainPem() {
    return chain.stream().map(TestPki::pem).collect(Collectors.joining());
  }

  public String publicKeyPem() {
    return pem("PUBLIC KEY", keys.getPublic().getEncoded());
  }

  /** The key as Go's tools write it: SEC1 for EC, PKCS#1 for RSA. */
  public String keyPem() {
    return keyPem(isRsa(key()) ? KeyFormat.PKCS1 : KeyFormat.SEC1);
  }

  public String keyPem(KeyFormat format) {
    if (format == KeyFormat.PKCS8) {
      return pem("PRIVATE KEY", key().getEncoded());
    }
    if (isRsa(key()) != (format == KeyFormat.PKCS1)) {
      throw new IllegalArgumentException(
          format + " cannot hold an " + key().getAlgorithm() + " key");
    }
    try {
      PrivateKeyInfo info = PrivateKeyInfo.getInstance(key().getEncoded());
      if (format == KeyFormat.PKCS1) {
        return pem("RSA PRIVATE KEY", info.parsePrivateKey().toASN1Primitive().getEncoded());
      }
      BigInteger secret = ECPrivateKey.getInstance(info.parsePrivateKey()).getKey();
      ECPrivateKey sec1 =
          new ECPrivateKey(256, secret, info.getPrivateKeyAlgorithm().getParameters());
      return pem("EC PRIVATE KEY", sec1.getEncoded());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path writeCert(Path file) {
    return write(file, certPem());
  }

  public Path writeChain(Path file) {
    return write(file, chainPem());
  }

  public Path writeKey(Path file) {
    return write(file, keyPem());
  }

  public Path writeKey(Path file, KeyFormat format) {
    return write(file, keyPem(format));
  }

  /** A context that presents this certificate and trusts the given authorities. */
  public SSLContext sslContext(TestPki... trusted) {
    return context(keyManagers(), trusted);
  }

  /** A context with no certificate of its own. */
  public static SSLContext trusting(TestPki... trusted) {
    return context(null, trusted);
  }

  public KeyManagerFactory keyManagers() {
    try {
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("key", key(), new char[0], chain.toArray(X509Certificate[]::new));
      KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
      factory.init(store, new char[0]);
      return factory;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  public static TrustManagerFactory trustManagers(TestPki... trusted) {
    try {
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      for (int i = 0; i < trusted.length; i++) {
        store.setCertificateEntry("ca" + i, trusted[i].certificate());
      }
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(store);
      return factory;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  public static String pem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
  }

  /** Writes the text, making the file's folder if need be. */
  public static Path write(Path file, String text) {
    try {
      Files.createDirectories(file.toAbsolutePath().getParent());
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String pem(X509Certificate certificate) {
    try {
      return pem("CERTIFICATE", certificate.getEncoded());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static SSLContext context(@Nullable KeyManagerFactory own, TestPki... trusted) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          own == null ? null : own.getKeyManagers(),
          trustManagers(trusted).getTrustManagers(),
          null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean isRsa(PrivateKey key) {
    return key.getAlgorithm().equals("RSA");
  }

  /** A certificate to be issued. Unless changed: P-256, valid from an hour ago for a year. */
  public static final class Request {
    private final @Nullable TestPki issuer;
    private final X500Name subject;
    private final boolean authority;
    private final List<GeneralName> names = new ArrayList<>();
    private Instant notBefore = Instant.now().minus(Duration.ofHours(1));
    private Instant notAfter = Instant.now().plus(Duration.ofDays(365));
    private boolean rsa;

    private Request(@Nullable TestPki issuer, String subject, boolean authority) {
      this.issuer = issuer;
      this.subject = new X500Name(subject.contains("=") ? subject : "CN=" + subject);
      this.authority = authority;
    }

    /** Adds subject alternative names: IP addresses and DNS names. */
    public Request names(String... more) {
      for (String name : more) {
        names.add(
            new GeneralName(
                IPAddress.isValid(name) ? GeneralName.iPAddress : GeneralName.dNSName, name));
      }
      return this;
    }

    public Request valid(Instant from, Instant until) {
      notBefore = from;
      notAfter = until;
      return this;
    }

    public Request rsa() {
      rsa = true;
      return this;
    }

    public TestPki issue() {
      try {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(rsa ? "RSA" : "EC");
        generator.initialize(rsa ? 2048 : 256);
        KeyPair keys = generator.generateKeyPair();
        PrivateKey signer = issuer == null ? keys.getPrivate() : issuer.key();
        String algorithm = isRsa(signer) ? "SHA256withRSA" : "SHA256withECDSA";
        List<X509Certificate> chain = new ArrayList<>();
        chain.add(
            new JcaX509CertificateConverter()
                .getCertificate(
                    describe(keys.getPublic())
                        .build(new JcaContentSignerBuilder(algorithm).build(signer))));
        if (issuer != null) {
          chain.addAll(issuer.chain);
        }
        return new TestPki(keys, chain);
      } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
        throw new IllegalStateException(e);
      }
    }

    private X509v3CertificateBuilder describe(PublicKey key) throws IOException {
      X500Name issuerName =
          issuer == null
              ? subject
              : X500Name.getInstance(issuer.certificate().getSubjectX500Principal().getEncoded());
      X509v3CertificateBuilder builder =
          new JcaX509v3CertificateBuilder(
              issuerName,
              BigInteger.valueOf(SERIAL.incrementAndGet()),
              Date.from(notBefore),
              Date.from(notAfter),
              subject,
              key);
      int usage = KeyUsage.digitalSignature | KeyUsage.keyEncipherment;
      builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(authority));
      builder.addExtension(
          Extension.keyUsage, true, new KeyUsage(authority ? usage | KeyUsage.keyCertSign : usage));
      if (!authority) {
        KeyPurposeId[] purposes = {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth};
        builder.addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes));
      }
      if (!names.isEmpty()) {
        builder.addExtension(
            Extension.subjectAlternativeName,
            false,
            new GeneralNames(names.toArray(GeneralName[]::new)));
      }
      return builder;
    }
  }
}

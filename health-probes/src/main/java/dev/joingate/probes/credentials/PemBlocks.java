package dev.joingate.probes.credentials;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** Finds the certificates and the key in PEM text, whatever stands around them. */
final class PemBlocks {
  private static final Pattern MARKER = Pattern.compile("-----(?:BEGIN|END) [A-Z0-9 ]{1,40}-----");
  private static final String COPY_AGAIN = "copy it again, whole, from the server";

  private PemBlocks() {}

  /** At least one certificate, in the order written. */
  static List<X509Certificate> certificates(Content content) {
    List<PemObject> blocks = blocks(content);
    List<X509Certificate> found = new ArrayList<>();
    for (PemObject block : blocks) {
      if (block.getType().equals("CERTIFICATE")) {
        found.add(certificate(content, block));
      }
    }
    if (found.isEmpty()) {
      throw blocks.stream().anyMatch(PemBlocks::isKey)
          ? content.bad(
              "holds a private key but no certificate",
              "check that the certificate and the key are not swapped")
          : content.bad(
              "holds no PEM certificate",
              "give a file with a BEGIN CERTIFICATE line; `openssl x509 -inform der` converts a"
                  + " binary one");
    }
    return found;
  }

  /** The first private key, which is not encrypted. */
  static PemObject key(Content content) {
    for (PemObject block : blocks(content)) {
      if (!isKey(block)) {
        continue;
      }
      if (block.getType().startsWith("ENCRYPTED") || content.text().contains("4,ENCRYPTED")) {
        throw content.bad(
            "holds an encrypted key",
            "write a copy without a passphrase: openssl pkey -in FILE -out NEW-FILE");
      }
      return block;
    }
    throw content.bad(
        "holds no PEM private key",
        "give the certificate's key, a file with a BEGIN ... PRIVATE KEY line");
  }

  private static boolean isKey(PemObject block) {
    return block.getType().endsWith("PRIVATE KEY");
  }

  private static X509Certificate certificate(Content content, PemObject block) {
    try {
      return (X509Certificate)
          CertificateFactory.getInstance("X.509")
              .generateCertificate(new ByteArrayInputStream(block.getContent()));
    } catch (CertificateException | StackOverflowError e) {
      throw content.bad("holds a damaged certificate", COPY_AGAIN);
    }
  }

  private static List<PemObject> blocks(Content content) {
    // The reader wants each marker alone at the start of a line.
    String text = MARKER.matcher(content.text().replace('\u00a0', ' ')).replaceAll("\n$0\n");
    List<PemObject> blocks = new ArrayList<>();
    try (PemReader reader = new PemReader(new StringReader(text))) {
      for (PemObject block = reader.readPemObject();
          block != null;
          block = reader.readPemObject()) {
        blocks.add(block);
      }
    } catch (IOException | IllegalStateException e) {
      throw content.bad("holds a PEM block that is cut short or damaged", COPY_AGAIN);
    }
    return blocks;
  }
}

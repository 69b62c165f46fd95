package dev.joingate.probes.net;

import dev.joingate.probes.Text;
import io.netty.util.NetUtil;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The addresses and DNS names that a certificate is for. As in Go, the common name is not one. */
record CertificateNames(List<String> addresses, List<String> dnsNames) {
  private static final Integer DNS_NAME = 2;
  private static final Integer IP_ADDRESS = 7;

  static CertificateNames of(X509Certificate certificate) throws CertificateParsingException {
    List<String> addresses = new ArrayList<>();
    List<String> dnsNames = new ArrayList<>();
    Collection<List<?>> entries = certificate.getSubjectAlternativeNames();
    for (List<?> entry : entries == null ? List.<List<?>>of() : entries) {
      if (IP_ADDRESS.equals(entry.get(0))) {
        addresses.add(canonical(entry.get(1).toString()));
      } else if (DNS_NAME.equals(entry.get(0))) {
        dnsNames.add(canonical(entry.get(1).toString()));
      }
    }
    return new CertificateNames(addresses, dnsNames);
  }

  boolean covers(String name) {
    String wanted = canonical(name);
    if (NetUtil.createByteArrayFromIpAddressString(wanted) != null) {
      return addresses.contains(wanted);
    }
    int dot = wanted.indexOf('.');
    return dnsNames.contains(wanted) || (dot > 0 && dnsNames.contains("*" + wanted.substring(dot)));
  }

  String listed() {
    String all =
        Stream.concat(addresses.stream(), dnsNames.stream()).collect(Collectors.joining(", "));
    return all.isEmpty() ? "nothing" : Text.printable(all, 80);
  }

  private static String canonical(String name) {
    String plain = name.strip().toLowerCase(Locale.ROOT);
    byte[] address = NetUtil.createByteArrayFromIpAddressString(plain);
    if (address != null) {
      return NetUtil.bytesToIpAddress(address);
    }
    return plain.endsWith(".") ? plain.substring(0, plain.length() - 1) : plain;
  }
}

package dev.joingate.checks;

import dev.joingate.probes.credentials.ClientCertificate;
import dev.joingate.probes.credentials.CredentialFiles;
import dev.joingate.probes.credentials.CredentialStore;
import dev.joingate.probes.credentials.Identity;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.security.cert.X509Certificate;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The certificate of the HTTP checks, which may appear or change while joingate runs. */
final class CheckTls {
  private static final Logger LOG = LoggerFactory.getLogger(CheckTls.class);

  private final CredentialStore store;
  private @Nullable Identity loaded;
  private volatile @Nullable SslContext context;

  CheckTls(CredentialFiles.Pem files) {
    store = CredentialStore.open(new CredentialFiles(files, null, null));
    refresh();
  }

  /** Null until the files exist. */
  @Nullable SslContext context() {
    return context;
  }

  void refresh() {
    store.refresh();
    Identity identity = store.apiserver().value();
    ClientCertificate own = identity == null ? null : identity.certificate();
    if (own == null || Objects.equals(identity, loaded)) {
      return;
    }
    loaded = identity;
    try {
      context =
          SslContextBuilder.forServer(own.key(), own.chain().toArray(X509Certificate[]::new))
              .sslProvider(SslProvider.JDK)
              .sessionCacheSize(64)
              .build();
    } catch (SSLException e) {
      LOG.warn("cannot serve TLS with {}: {}", own.file(), e.getMessage());
    }
  }
}

package dev.joingate.probes.sidecar;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joingate.probes.Failure;
import dev.joingate.probes.Probe;
import dev.joingate.probes.SidecarFact;
import dev.joingate.probes.Target;
import dev.joingate.probes.credentials.Held;
import dev.joingate.probes.credentials.Identity;
import dev.joingate.probes.net.Addresses;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.Proxy;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.TrustManager;
import okhttp3.ConnectionPool;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Asks a sidecar for {@code /v1/facts}, over TLS if there is a CA to verify it by. */
public final class SidecarProbe implements Probe<SidecarFact> {
  private static final int BODY_LIMIT = 256 * 1024;

  private final Target target;
  private final String where;
  private final @Nullable Supplier<Held<Identity>> trust;
  private final Executor workers;
  private final OkHttpClient plain;

  // One question at a time uses these.
  private @Nullable Identity trusted;
  private OkHttpClient client;

  /** With a null {@code trust} it speaks plain HTTP. */
  public SidecarProbe(Target target, @Nullable Supplier<Held<Identity>> trust, Executor workers) {
    this.target = target;
    this.trust = trust;
    this.workers = workers;
    where = Addresses.hostAndPort(target);
    plain =
        new OkHttpClient.Builder()
            .protocols(List.of(Protocol.HTTP_1_1))
            .connectionSpecs(
                List.of(
                    trust == null
                        ? okhttp3.ConnectionSpec.CLEARTEXT
                        : okhttp3.ConnectionSpec.MODERN_TLS))
            .proxy(Proxy.NO_PROXY)
            .followRedirects(false)
            .fastFallback(false)
            .connectionPool(new ConnectionPool(1, 1, TimeUnit.MINUTES))
            .connectTimeout(target.deadline().dividedBy(4))
            .readTimeout(Duration.ZERO)
            .writeTimeout(Duration.ZERO)
            .callTimeout(target.deadline())
            .build();
    client = plain;
  }

  @Override
  public CompletableFuture<SidecarFact> ask() {
    try {
      return CompletableFuture.supplyAsync(this::fetch, workers)
          .exceptionally(
              fault ->
                  Reports.refused(
                      "cannot ask the sidecar at " + where + ": " + fault.getMessage()));
    } catch (RejectedExecutionException e) {
      return CompletableFuture.completedFuture(
          failed(Failure.Kind.SILENT, "the probe was stopped"));
    }
  }

  @Override
  public void close() {
    plain.connectionPool().evictAll();
  }

  private SidecarFact fetch() {
    if (trust != null) {
      Held<Identity> held = trust.get();
      Identity identity = held.value();
      if (identity == null) {
        return failed(Failure.Kind.CREDENTIALS_MISSING, held.problem());
      }
      if (!identity.equals(trusted)) {
        trusted = identity;
        client = secured(identity);
      }
    }
    String url = (trust == null ? "http://" : "https://") + where + "/v1/facts";
    Request request = new Request.Builder().url(url).header("Accept-Encoding", "identity").build();
    try (Response response = client.newCall(request).execute()) {
      String body = new String(response.body().byteStream().readNBytes(BODY_LIMIT), UTF_8);
      return response.code() == 200
          ? Reports.read(body, where)
          : Reports.refused(
              "the sidecar at " + where + " answered HTTP " + response.code() + ": " + body);
    } catch (IOException e) {
      return explain(e);
    }
  }

  /** A server's apiserver certificate will do for its sidecar, so "kubernetes" is a name too. */
  private OkHttpClient secured(Identity identity) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {identity.authority().trust()}, null);
      HostnameVerifier usual = plain.hostnameVerifier();
      return plain
          .newBuilder()
          .sslSocketFactory(context.getSocketFactory(), identity.authority().trust())
          .hostnameVerifier(
              (host, session) ->
                  Stream.concat(Stream.of(host, "kubernetes"), target.names().stream())
                      .anyMatch(name -> usual.verify(name, session)))
          .build();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this Java runtime has no TLS", e);
    }
  }

  private SidecarFact explain(IOException error) {
    String sidecar = "the sidecar at " + where;
    if (error instanceof SSLPeerUnverifiedException) {
      return failed(
          Failure.Kind.UNTRUSTED_CERTIFICATE,
          "the certificate of " + sidecar + " does not name it");
    }
    if (error instanceof SSLException && error.getCause() instanceof CertificateException) {
      return failed(
          Failure.Kind.UNTRUSTED_CERTIFICATE,
          "the certificate of "
              + sidecar
              + " has expired, or is not signed by credentials.sidecar-ca");
    }
    String said = String.valueOf(error.getCause()) + error;
    if (error instanceof InterruptedIOException
        || error instanceof NoRouteToHostException
        || said.contains("unreachable")) {
      return failed(
          Failure.Kind.SILENT,
          "no answer from " + sidecar + "; is the machine up, and that port open?");
    }
    if (error instanceof ConnectException) {
      return Reports.refused(
          "connection refused on " + where + "; is `joingate sidecar` running there?");
    }
    return Reports.refused(
        sidecar
            + " closed the connection"
            + (trust == null
                ? "; if it serves TLS, set credentials.sidecar-ca"
                : "; if it serves plain HTTP, remove credentials.sidecar-ca"));
  }

  private static SidecarFact failed(Failure.Kind kind, String detail) {
    return SidecarFact.failed(new Failure(kind, detail));
  }
}

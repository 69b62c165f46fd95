package dev.joingate.probes.credentials;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The credentials in use, kept in step with their files. Safe for any thread. */
public final class CredentialStore {
  private static final Logger LOG = LoggerFactory.getLogger(CredentialStore.class);
  private static final Duration WARN_AHEAD = Duration.ofDays(30);
  private static final Duration WARN_EVERY = Duration.ofDays(1);

  private final InstantSource clock;
  private final Slot<Identity> apiserver;
  private final @Nullable Slot<Identity> etcd;
  private final @Nullable Slot<Token> token;
  private final Map<CredentialState.Expiry, Instant> warned = new HashMap<>();
  private volatile CredentialState state;

  CredentialStore(CredentialFiles files, InstantSource clock) {
    this.clock = clock;
    CredentialFiles.Pem etcdFiles = files.etcd();
    Path tokenFile = files.tokenFile();
    Slot<Identity> main =
        new Slot<>("apiserver", reading -> Identity.read(files.apiserver(), reading));
    apiserver = main;
    etcd =
        etcdFiles == null ? null : new Slot<>("etcd", reading -> Identity.read(etcdFiles, reading));
    token =
        tokenFile == null
            ? null
            : new Slot<>(
                "supervisor", reading -> readToken(reading.read(tokenFile), main.held().value()));
    state = describe();
  }

  /**
   * Reads the files. Those that are absent or empty are waited for.
   *
   * @throws BadCredentials if a file is there but cannot be used
   */
  public static CredentialStore open(CredentialFiles files) {
    return new CredentialStore(files, InstantSource.system());
  }

  /**
   * Takes up changed files, and warns of certificates that are about to expire. Call it regularly.
   *
   * @return whether the credentials in use or the {@link #state()} changed
   */
  public synchronized boolean refresh() {
    Held<Identity> apiserverBefore = apiserver.held();
    boolean looked = apiserver.isStale();
    boolean taken = looked && apiserver.reload();
    // The token is checked against the apiserver's CA, so a new CA may settle a refused token.
    if (token != null
        && (token.isStale() || (taken && tokenInDoubt(token.held(), apiserverBefore)))) {
      looked = true;
      taken |= token.reload();
    }
    if (etcd != null && etcd.isStale()) {
      looked = true;
      taken |= etcd.reload();
    }
    CredentialState before = state;
    if (looked || hasExpired(before)) {
      state = describe();
    }
    warnOfExpiry();
    return taken || !state.equals(before);
  }

  public CredentialState state() {
    return state;
  }

  /** The identity for apiservers and supervisors. */
  public Held<Identity> apiserver() {
    return apiserver.held();
  }

  public Held<Identity> etcd() {
    return etcd == null ? new Held<>(null, "no etcd credentials are configured") : etcd.held();
  }

  /** The supervisor's token, or null if no token file is configured. */
  public @Nullable Held<Token> token() {
    return token == null ? null : token.held();
  }

  private static Token readToken(Content content, @Nullable Identity identity) {
    Token read = Token.join(content);
    if (identity == null) {
      throw new NotYet(content.file() + " cannot be checked without the apiserver's CA");
    }
    read.checkAgainst(identity.authority());
    return read;
  }

  private boolean tokenInDoubt(Held<Token> held, Held<Identity> before) {
    Identity old = before.value();
    Identity now = requireNonNull(apiserver.held().value());
    return !held.problem().isEmpty()
        || old == null
        || !old.authority().keyHashes().equals(now.authority().keyHashes());
  }

  private boolean hasExpired(CredentialState described) {
    Instant now = clock.instant();
    return described.expiries().stream().anyMatch(expiry -> expiry.notAfter().isBefore(now));
  }

  private CredentialState describe() {
    boolean loaded = true;
    List<String> problems = new ArrayList<>();
    List<CredentialState.Expiry> expiries = new ArrayList<>();
    for (Slot<?> slot : Arrays.asList(apiserver, etcd, token)) {
      if (slot == null) {
        continue;
      }
      Held<?> held = slot.held();
      loaded &= held.value() != null;
      if (!held.problem().isEmpty()) {
        problems.add(held.problem());
      }
      if (held.value() instanceof Identity identity) {
        expiries.addAll(identity.expiries(slot.name(), clock.instant()));
      }
    }
    Identity identity = apiserver.held().value();
    return new CredentialState(
        loaded, problems, expiries, identity == null ? Set.of() : identity.authority().keyHashes());
  }

  private void warnOfExpiry() {
    Instant now = clock.instant();
    warned.values().removeIf(at -> !now.isBefore(at.plus(WARN_EVERY)));
    for (CredentialState.Expiry expiry : state.expiries()) {
      if (!now.plus(WARN_AHEAD).isBefore(expiry.notAfter())
          && warned.putIfAbsent(expiry, now) == null) {
        LOG.warn(
            "The {} in {} {} at {}; replace the file, and joingate takes it up without a restart",
            expiry.name(),
            expiry.file(),
            now.isAfter(expiry.notAfter()) ? "expired" : "expires",
            expiry.notAfter());
      }
    }
  }
}

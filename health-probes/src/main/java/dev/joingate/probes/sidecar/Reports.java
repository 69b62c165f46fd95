package dev.joingate.probes.sidecar;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.joingate.probes.ApiserverFact;
import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Fact;
import dev.joingate.probes.Failure;
import dev.joingate.probes.SidecarFact;
import dev.joingate.probes.SidecarReport;
import dev.joingate.probes.SupervisorFact;
import dev.joingate.probes.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads a report, and trusts it no more than any other text from a server. */
final class Reports {
  /** The most bytes in one report. */
  static final int LONGEST = 256 * 1024;

  private static final Gson JSON = new Gson();
  private static final int MOST = 256;
  private static final long OLDEST_MILLIS = Duration.ofDays(365).toMillis();

  private Reports() {}

  /** The answer to one poll. */
  static SidecarFact read(int status, String body, String where) {
    if (status != 200) {
      return refused("the sidecar at " + where + " answered HTTP " + status + ": " + body);
    }
    try {
      return read(JsonParser.parseString(body).getAsJsonObject(), where);
    } catch (RuntimeException e) {
      return stranger(where);
    }
  }

  /** Gson leaves a missing field null, so for a stranger's answer this throws in many ways. */
  static SidecarFact read(JsonObject tree, String where) {
    int version = tree.get("version").getAsInt();
    if (version != SidecarReport.VERSION) {
      return refused(
          "the sidecar at %s reports facts of version %d, and this joingate reads version %d; upgrade the older of the two"
              .formatted(where, version, SidecarReport.VERSION));
    }
    return new SidecarFact(null, clean(JSON.fromJson(tree, SidecarReport.class)));
  }

  static SidecarFact stranger(String where) {
    return refused("what answers at " + where + " is not a joingate sidecar");
  }

  /** A failure to reach a sidecar, with what to do about it. */
  static SidecarFact unreached(Failure failure, String where, boolean secure) {
    return SidecarFact.failed(
        new Failure(failure.kind(), advice(failure, where, secure), failure.cause()));
  }

  static SidecarFact refused(String detail) {
    return SidecarFact.failed(new Failure(Failure.Kind.REFUSED, detail));
  }

  private static String advice(Failure failure, String where, boolean secure) {
    String sidecar = "the sidecar at " + where;
    return switch (failure.cause()) {
      case NO_CONNECTION, NO_HANDSHAKE, NO_ANSWER ->
          "no answer from " + sidecar + "; is the machine up, and that port open?";
      case PORT_CLOSED -> failure.detail() + "; is `joingate sidecar` running there?";
      case WRONG_NAME -> "the certificate of " + sidecar + " does not name it";
      case OUT_OF_DATE -> failure.detail();
      case OTHER ->
          switch (failure.kind()) {
            case UNTRUSTED_CERTIFICATE ->
                "the certificate of "
                    + sidecar
                    + " has expired, or is not signed by credentials.sidecar-ca";
            case REFUSED ->
                sidecar
                    + " closed the connection"
                    + (secure
                        ? "; it may be busy with other balancers' handshakes, or, if it serves"
                            + " plain HTTP, remove credentials.sidecar-ca"
                        : "; if it serves TLS, set credentials.sidecar-ca");
            default -> failure.detail();
          };
    };
  }

  private static SidecarReport clean(SidecarReport raw) {
    SidecarReport.Drain drain = raw.drain();
    SidecarReport.Adoption adoption = raw.adoption();
    return new SidecarReport(
        raw.version(),
        raw.time(),
        Text.printable(raw.distribution()),
        clean(raw.roles()),
        Set.copyOf(clean(raw.authorities())),
        clean(
            raw.apiserver(),
            f -> new ApiserverFact(f.failure(), f.status(), clean(f.failingChecks()))),
        clean(
            raw.etcd(),
            f ->
                f.failure() != null
                    ? EtcdFact.failed(f.failure())
                    : EtcdFact.of(clean(requireNonNull(f.view())))),
        clean(
            raw.supervisor(),
            f -> new SupervisorFact(f.failure(), requireNonNull(f.latch()), f.detail())),
        drain == null
            ? null
            : new SidecarReport.Drain(
                id(drain.id()), age(drain.timeoutMillis()), drain.forced(), drain.forShutdown()),
        adoption == null
            ? null
            : new SidecarReport.Adoption(
                id(adoption.id()), id(adoption.clusterId()), id(adoption.memberId())),
        raw.inDoubt());
  }

  private static <F extends Fact> SidecarReport.@Nullable Aged<F> clean(
      SidecarReport.@Nullable Aged<F> raw, UnaryOperator<F> cleaner) {
    if (raw == null) {
      return null;
    }
    Failure failure = raw.fact().failure();
    if (failure != null) {
      requireNonNull(failure.kind());
    }
    return new SidecarReport.Aged<>(
        cleaner.apply(raw.fact()),
        age(raw.startedAgoMillis()),
        age(raw.finishedAgoMillis()),
        age(raw.silentMillis()),
        age(raw.patienceMillis()),
        raw.delayed());
  }

  private static EtcdView clean(EtcdView raw) {
    EtcdView.Storage storage = raw.storage();
    return new EtcdView(
        Text.printable(raw.session()),
        id(raw.clusterId()),
        id(raw.memberId()),
        raw.learner(),
        raw.leader().isEmpty() ? "" : id(raw.leader()),
        raw.quorum(),
        raw.revision(),
        raw.members().stream()
            .limit(MOST)
            .map(
                m ->
                    new EtcdMember(
                        id(m.id()),
                        Text.printable(m.name()),
                        m.learner(),
                        clean(m.peerUrls()),
                        clean(m.clientUrls())))
            .toList(),
        raw.alarms().stream()
            .limit(MOST)
            .map(alarm -> new EtcdView.Alarm(id(alarm.memberId()), Text.printable(alarm.type())))
            .toList(),
        new EtcdView.Storage(
            Text.printable(storage.version()),
            storage.raftIndex(),
            storage.appliedIndex(),
            storage.dbSize(),
            storage.dbSizeInUse(),
            storage.quota()));
  }

  private static List<String> clean(Collection<String> texts) {
    return texts.stream().limit(MOST).map(Text::printable).toList();
  }

  private static String id(String text) {
    if (!text.matches("[0-9a-f]{1,16}")) {
      throw new IllegalArgumentException("not an id");
    }
    return text;
  }

  static long age(long millis) {
    return Math.max(0, Math.min(millis, OLDEST_MILLIS));
  }
}

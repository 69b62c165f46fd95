package dev.joingate.control;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.joingate.admission.History;
import dev.joingate.admission.Home;
import dev.joingate.admission.OnceAdmitted;
import dev.joingate.admission.Reason;
import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.SidecarReport;
import dev.joingate.probes.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state file's text. These records are the released format, apart from the ones in use so that
 * no renaming there can change it.
 */
final class StateFormat {
  static final int VERSION = 1;

  private static final Gson JSON = new GsonBuilder().setPrettyPrinting().create();

  /** A release from before the fields that may be null writes none of them, and ignores them. */
  private record Document(
      int format,
      @Nullable Cluster home,
      List<Outsider> strays,
      List<String> authorities,
      List<String> drained,
      @Nullable List<Admitted> admitted,
      @Nullable Map<String, Drain> serverDrains,
      @Nullable List<String> adoptionsHeard,
      @Nullable Map<String, Set<String>> poolDrains) {}

  private record Drain(String id, Long timeoutMillis, Boolean forced, Boolean forShutdown) {}

  private record Admitted(
      String server, String clusterId, String memberId, List<String> objections) {}

  private record Cluster(
      String clusterId, Long revision, Boolean provisional, List<Member> members) {}

  private record Member(
      String id, String name, boolean learner, List<String> peerUrls, List<String> clientUrls) {}

  private record Outsider(String clusterId, String memberId, Boolean rival) {}

  private StateFormat() {}

  static String write(Saved saved) {
    History history = saved.history();
    Home home = history.home();
    List<Member> members =
        history.members().stream()
            .map(m -> new Member(m.id(), m.name(), m.learner(), m.peerUrls(), m.clientUrls()))
            .toList();
    Document document =
        new Document(
            VERSION,
            home == null
                ? null
                : new Cluster(home.clusterId(), home.revision(), home.provisional(), members),
            history.strays().stream()
                .map(stray -> new Outsider(stray.clusterId(), stray.memberId(), stray.rival()))
                .toList(),
            history.authorities().stream().sorted().toList(),
            saved.drained().stream().sorted().toList(),
            admitted(saved.onceAdmitted()),
            drains(saved.serverDrains()),
            saved.adoptionsHeard().isEmpty() ? null : saved.adoptionsHeard(),
            saved.poolDrains().isEmpty() ? null : new TreeMap<>(saved.poolDrains()));
    return JSON.toJson(document) + "\n";
  }

  /** Throws with a phrase that says what is wrong with the text. */
  static Saved read(String text) throws IOException {
    try {
      JsonObject tree = JsonParser.parseString(text).getAsJsonObject();
      int format = tree.get("format").getAsInt();
      if (format != VERSION) {
        throw new IOException("it has format " + format + ", and this version reads " + VERSION);
      }
      Document document = JSON.fromJson(tree, Document.class);
      List<History.Stray> strays =
          document.strays().stream()
              .map(o -> new History.Stray(id(o.clusterId()), id(o.memberId()), o.rival()))
              .toList();
      History history =
          new History(home(document.home()), strays, Set.copyOf(document.authorities()));
      return new Saved(
          history,
          Set.copyOf(document.drained()),
          onceAdmitted(document.admitted()),
          serverDrains(Objects.requireNonNullElse(document.serverDrains(), Map.of())),
          Objects.requireNonNullElse(document.adoptionsHeard(), List.of()),
          Objects.requireNonNullElse(document.poolDrains(), Map.of()));
    } catch (RuntimeException e) {
      // Gson leaves a missing field null, so a cut or edited file fails in many ways.
      throw new IOException("it is damaged", e);
    }
  }

  private static @Nullable Map<String, Drain> drains(Map<String, SidecarReport.Drain> orders) {
    Map<String, Drain> all = new TreeMap<>();
    orders.forEach(
        (server, one) ->
            all.put(
                server, new Drain(one.id(), one.timeoutMillis(), one.forced(), one.forShutdown())));
    return all.isEmpty() ? null : all;
  }

  private static Map<String, SidecarReport.Drain> serverDrains(Map<String, Drain> all) {
    Map<String, SidecarReport.Drain> orders = new HashMap<>();
    all.forEach(
        (server, one) ->
            orders.put(
                server,
                new SidecarReport.Drain(
                    id(one.id()), one.timeoutMillis(), one.forced(), one.forShutdown())));
    return orders;
  }

  private static @Nullable List<Admitted> admitted(OnceAdmitted known) {
    List<Admitted> all = new ArrayList<>();
    new TreeMap<>(known.servers())
        .forEach(
            (server, one) ->
                all.add(
                    new Admitted(
                        server,
                        one.clusterId(),
                        one.memberId(),
                        one.objections().stream().map(Reason::id).sorted().toList())));
    return all.isEmpty() ? null : all;
  }

  private static OnceAdmitted onceAdmitted(@Nullable List<Admitted> all) {
    Map<String, OnceAdmitted.Entry> servers = new HashMap<>();
    for (Admitted one : all == null ? List.<Admitted>of() : all) {
      Set<Reason> objections =
          Stream.of(Reason.values())
              .filter(reason -> one.objections().contains(reason.id()))
              .collect(Collectors.toSet());
      // A later release's objection cannot be lifted here, so that server must pass afresh.
      if (objections.size() == one.objections().size()) {
        servers.put(
            one.server(),
            new OnceAdmitted.Entry(
                requireNonNull(one.clusterId()), requireNonNull(one.memberId()), objections));
      }
    }
    return new OnceAdmitted(servers);
  }

  private static @Nullable Home home(@Nullable Cluster cluster) {
    if (cluster == null) {
      return null;
    }
    List<EtcdMember> members =
        cluster.members().stream()
            .map(
                m ->
                    new EtcdMember(
                        id(m.id()),
                        Text.printable(m.name()),
                        m.learner(),
                        m.peerUrls(),
                        m.clientUrls()))
            .toList();
    if (members.isEmpty()) {
      throw new IllegalArgumentException("a cluster has members");
    }
    return new Home(id(cluster.clusterId()), members, cluster.revision(), cluster.provisional());
  }

  private static String id(String text) {
    if (!text.matches("[0-9a-f]{1,16}")) {
      throw new IllegalArgumentException("not an etcd id");
    }
    return text;
  }
}

package dev.joingate.probes.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.MalformedJsonException;
import dev.joingate.probes.Failure;
import dev.joingate.probes.NodeList;
import dev.joingate.probes.NodesFact;
import dev.joingate.probes.Target;
import dev.joingate.probes.credentials.Identity;
import dev.joingate.probes.net.Addresses;
import dev.joingate.probes.net.ApiClient;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Lists the Nodes through one apiserver. It only reads, and it blocks. */
public final class NodeReader {
  private static final String PAGE_SIZE = "250";
  private static final String LEASES =
      "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/";
  private static final List<String> CLOUD_LEASES =
      List.of(
          "cloud-controller-manager",
          "rke2-cloud-controller-manager",
          "k3s-cloud-controller-manager");

  private NodeReader() {}

  /**
   * A list that breaks off is a failure, since half of one would make members look orphaned.
   *
   * @param target its deadline holds for each page
   * @param limit after this long no further page is asked for
   */
  public static NodesFact read(Target target, Identity identity, Duration limit) {
    String where = Addresses.hostAndPort(target);
    long end = System.nanoTime() + limit.toNanos();
    NodeTally tally = new NodeTally();
    ApiClient client = new ApiClient(target, identity);
    try (client) {
      String next = "";
      do {
        if (System.nanoTime() - end > 0) {
          return NodesFact.failed(
              Failure.Kind.SILENT,
              where + " did not finish the list within " + limit.toSeconds() + " s");
        }
        try (Response page =
            client.get("/api/v1/nodes", Map.of("limit", PAGE_SIZE, "continue", next))) {
          if (page.code() != 200) {
            boolean denied = page.code() == 401 || page.code() == 403;
            return NodesFact.failed(
                denied ? Failure.Kind.CREDENTIALS_REJECTED : Failure.Kind.REFUSED,
                where + " answered the request for Nodes with HTTP " + page.code());
          }
          next =
              tally.addPage(new JsonReader(new InputStreamReader(page.body().byteStream(), UTF_8)));
        }
      } while (!next.isEmpty());
      NodeList list = tally.list(null);
      boolean noneHasAnId = list.total() > 0 && list.withoutProviderId().count() == list.total();
      return new NodesFact(null, noneHasAnId ? tally.list(hasCloudLease(client)) : list);
    } catch (MalformedJsonException | JsonParseException | IllegalStateException e) {
      return NodesFact.failed(Failure.Kind.REFUSED, where + " sent no whole list of Nodes");
    } catch (IOException e) {
      return new NodesFact(client.explain(e), null);
    }
  }

  private static @Nullable Boolean hasCloudLease(ApiClient client) {
    boolean allAbsent = true;
    for (String name : CLOUD_LEASES) {
      try (Response lease = client.get(LEASES + name, Map.of())) {
        if (lease.code() == 200) {
          return true;
        }
        allAbsent &= lease.code() == 404;
      } catch (IOException e) {
        return null;
      }
    }
    return allAbsent ? Boolean.FALSE : null;
  }
}

package dev.joingate.probes.nodes;

import com.google.gson.Gson;
import com.google.gson.annotations.SerializedName;
import com.google.gson.stream.JsonReader;
import dev.joingate.probes.NodeList;
import dev.joingate.probes.NodeList.Sample;
import dev.joingate.probes.NodeList.ServerNode;
import dev.joingate.probes.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums up pages of Nodes, holding one Node's few wanted fields at a time. */
final class NodeTally {
  private static final Gson GSON = new Gson();
  private static final String UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized";
  private static final String ROLE = "node-role.kubernetes.io/";
  private static final int MOST_SERVERS = 512;
  private static final int MOST_ADDRESSES = 16;
  private static final int LONGEST_NAME = 253;

  private final List<ServerNode> servers = new ArrayList<>();
  private int total;
  private Sample uninitialized = Sample.NONE;
  private Sample withoutProviderId = Sample.NONE;

  /** Returns the token of the next page, or empty after the last. */
  String addPage(JsonReader page) throws IOException {
    String next = "";
    boolean listed = false;
    page.beginObject();
    while (page.hasNext()) {
      switch (page.nextName()) {
        case "metadata" -> next = orEmpty(GSON.<Paging>fromJson(page, Paging.class));
        case "items" -> {
          listed = true;
          page.beginArray();
          while (page.hasNext()) {
            add(GSON.fromJson(page, Item.class));
          }
          page.endArray();
        }
        default -> page.skipValue();
      }
    }
    page.endObject();
    if (!listed) {
      throw new IllegalStateException("no items");
    }
    return next;
  }

  NodeList list(@Nullable Boolean cloudController) {
    return new NodeList(total, servers, uninitialized, withoutProviderId, cloudController);
  }

  private void add(@Nullable Item item) {
    Metadata metadata = item == null ? null : item.metadata();
    if (item == null || metadata == null || metadata.name() == null) {
      throw new IllegalStateException("a Node has no name");
    }
    total++;
    String name = safe(metadata.name());
    Spec spec = Objects.requireNonNullElse(item.spec(), new Spec(null, null));
    if (present(spec.taints()).anyMatch(taint -> UNINITIALIZED.equals(taint.key()))) {
      uninitialized = uninitialized.with(name);
    }
    if (safe(spec.providerId()).isEmpty()) {
      withoutProviderId = withoutProviderId.with(name);
    }
    Labels labels = Objects.requireNonNullElse(metadata.labels(), new Labels(null, null));
    if ((labels.controlPlane() != null || labels.etcd() != null) && servers.size() < MOST_SERVERS) {
      servers.add(
          new ServerNode(
              name,
              present(item.status() == null ? null : item.status().addresses())
                  .limit(MOST_ADDRESSES)
                  .map(one -> safe(one.address()))
                  .toList(),
              labels.controlPlane() != null,
              labels.etcd() != null,
              safe(metadata.annotations() == null ? null : metadata.annotations().member())));
    }
  }

  private static String orEmpty(@Nullable Paging paging) {
    return paging == null || paging.next() == null ? "" : paging.next();
  }

  private static String safe(@Nullable String text) {
    return text == null ? "" : Text.printable(text, LONGEST_NAME);
  }

  private static <T> Stream<T> present(@Nullable List<T> list) {
    return list == null ? Stream.empty() : list.stream().filter(Objects::nonNull);
  }

  record Paging(@SerializedName("continue") @Nullable String next) {}

  record Item(@Nullable Metadata metadata, @Nullable Spec spec, @Nullable NodeStatus status) {}

  record Metadata(
      @Nullable String name, @Nullable Labels labels, @Nullable Annotations annotations) {}

  record Labels(
      @SerializedName(value = ROLE + "control-plane", alternate = ROLE + "master")
          @Nullable String controlPlane,
      @SerializedName(ROLE + "etcd") @Nullable String etcd) {}

  record Annotations(
      @SerializedName(
              value = "etcd.rke2.cattle.io/node-name",
              alternate = "etcd.k3s.cattle.io/node-name")
          @Nullable String member) {}

  record Spec(
      @SerializedName("providerID") @Nullable String providerId, @Nullable List<Taint> taints) {}

  record Taint(@Nullable String key) {}

  record NodeStatus(@Nullable List<NodeAddress> addresses) {}

  record NodeAddress(@Nullable String address) {}
}

package dev.joingate.probes.testing;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** An apiserver whose list of Nodes comes in the given pages. Other paths are 404 unless set. */
public final class FakeNodes extends FakeHttpServer {
  public final List<String> pages = new CopyOnWriteArrayList<>();
  public final Map<String, Integer> statusByPathEnd = new ConcurrentHashMap<>();

  public FakeNodes(TestPki certificate) {
    super(certificate);
  }

  @Override
  String respond(Seen request) {
    for (Map.Entry<String, Integer> set : statusByPathEnd.entrySet()) {
      if (request.path().endsWith(set.getKey())) {
        return response(set.getValue(), "{}");
      }
    }
    if (!request.path().startsWith("/api/v1/nodes?")) {
      return response(404, "{}");
    }
    int page = Integer.parseInt("0" + request.path().replaceFirst(".*continue=(\\d*).*", "$1"));
    return response(
        200,
        "{\"kind\":\"NodeList\",\"metadata\":{%s},\"items\":[%s]}"
            .formatted(
                page + 1 < pages.size() ? "\"continue\":\"" + (page + 1) + "\"" : "",
                pages.get(page)));
  }
}

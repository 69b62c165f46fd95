package dev.joingate.admin;

import dev.joingate.http.Reply;
import dev.joingate.http.Request;
import java.util.Optional;
import java.util.function.Function;

/** The read-only pages at {@code admin.bind}. */
public final class AdminRoutes implements Function<Request, Reply> {
  private final View daemon;

  /** What the pages show. No method may block. */
  public interface View {
    Status status();

    String metrics();

    /** Why the process should be restarted, if it should. */
    Optional<String> whyNotLive();

    /** Why this balancer should not hold a floating address. The servers' health plays no part. */
    Optional<String> whyNotReady();
  }

  public AdminRoutes(View daemon) {
    this.daemon = daemon;
  }

  @Override
  public Reply apply(Request request) {
    return switch (request.path()) {
      case "/" -> StatusPage.file("status.html", "text/html");
      case "/status.css" -> StatusPage.file("status.css", "text/css");
      case "/status.js" -> StatusPage.file("status.js", "text/javascript");
      case "/reasons" -> Manual.installed().reasonsReply();
      case "/v1/status" -> Reply.json(Json.PRETTY.toJson(daemon.status()));
      case "/metrics" ->
          new Reply(200, "text/plain; version=0.0.4; charset=utf-8", daemon.metrics());
      // The nginx proxy that joingate replaces on Kubespray's workers is watched at /healthz.
      case "/livez", "/healthz" -> health(daemon.whyNotLive());
      case "/readyz" -> health(daemon.whyNotLive().or(daemon::whyNotReady));
      default -> Reply.text(404, "not found; try /, /v1/status, /metrics, /livez or /readyz");
    };
  }

  private static Reply health(Optional<String> problem) {
    return problem.map(why -> Reply.text(503, why)).orElse(Reply.text(200, "ok"));
  }
}

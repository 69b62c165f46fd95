package dev.joingate.config.importer;

import java.util.List;
import java.util.Optional;

/**
 * Reads a plain pool's health check. One that joingate cannot make becomes a connect, since a
 * different request might fail on every server.
 */
final class HaproxyCheck {
  private static final String PATH = "/[A-Za-z0-9._~!&'()*+,;=:@%/?-]{0,1000}";
  private static final String STATUSES = "[23][0-9]{2}(?:[-,][23][0-9]{2}){0,20}";
  private static final String STATUS_PATTERN =
      "\\^?(?:[23]|\\[2-?3\\]|\\(2\\|3\\))(?:[0-9.]|\\[0-9\\]){0,2}\\$?";

  private final PoolDraft draft;
  private String method = "OPTIONS";
  private String path = "/";
  private boolean possible = true;

  private HaproxyCheck(PoolDraft draft) {
    this.draft = draft;
  }

  static void read(
      int poolLine, HaproxySettings settings, List<HaproxyServer> servers, PoolDraft draft) {
    List<HaproxyServer> checked = servers.stream().filter(it -> it.has("check")).toList();
    if (checked.isEmpty()) {
      draft.assume(poolLine, Remarks.UNCHECKED);
      return;
    }
    HaproxyServer first = checked.get(0);
    first
        .option("inter")
        .ifPresent(it -> draft.checkInterval(it.line(), Spans.haproxy(it.value())));
    HaproxyServer.differing(checked, it -> it.value("inter", ""))
        .ifPresent(line -> draft.assume(line, "inter: all servers get the first one's interval"));
    settings
        .get("timeout check")
        .ifPresent(it -> draft.checkTimeout(it.line(), Spans.haproxy(it.word(2))));
    HaproxyCheck check = new HaproxyCheck(draft);
    check.place(servers);
    settings.get(HaproxySettings.CHECK).ifPresent(it -> check.kind(it, settings, checked));
  }

  private void place(List<HaproxyServer> servers) {
    Optional<Integer> unlike =
        HaproxyServer.differing(servers, it -> it.has("check") + it.value("port", ""));
    Optional<HaproxyServer.Option> address =
        servers.stream().flatMap(it -> it.option("addr").stream()).findFirst();
    if (unlike.isPresent()) {
      connectOnly(unlike.get(), "a pool checks all of its servers alike");
    } else if (address.isPresent()) {
      connectOnly(address.get().line(), "addr: a pool checks the server's own address");
    } else {
      servers.get(0).option("port").ifPresent(it -> draft.checkPort(it.line(), it.value()));
    }
  }

  private void kind(Directive option, HaproxySettings settings, List<HaproxyServer> servers) {
    if (option.word(1).equals("httpchk")) {
      servers.stream()
          .flatMap(it -> it.option("check-ssl").stream())
          .findFirst()
          .ifPresent(it -> connectOnly(it.line(), "check-ssl: a pool makes no HTTPS check"));
      servers.stream()
          .filter(it -> it.has("port"))
          .flatMap(it -> it.option("check-send-proxy").stream())
          .findFirst()
          .ifPresent(
              it ->
                  connectOnly(
                      it.line(), "check-send-proxy: only a server's own port gets a header"));
      http(option, settings.all("http-check"));
    } else if (!option.word(1).equals("tcp-check")) {
      connectOnly(option.line(), "a pool has no check of this protocol");
    } else {
      settings.all("tcp-check").stream()
          .filter(step -> !step.from(1).equals(List.of("connect")))
          .findFirst()
          .ifPresent(step -> connectOnly(step.line(), "tcp-check: a pool follows no such steps"));
    }
  }

  private void http(Directive option, List<Directive> steps) {
    if (option.words().size() == 3) {
      path = option.word(2);
    } else if (option.words().size() > 3) {
      method = option.word(2);
      path = option.word(3);
    }
    if (!String.join(" ", option.from(4)).matches("(?:HTTP/1\\.[01])?")) {
      connectOnly(option.line(), "a pool's check sends no headers of yours");
    }
    if (steps.stream().filter(step -> step.word(1).equals("send")).count() > 1) {
      connectOnly(steps.get(0).line(), "http-check: a pool's check is one request");
    }
    steps.forEach(this::step);
    if (!method.matches("GET|HEAD|OPTIONS") || !path.matches(PATH)) {
      connectOnly(option.line(), "a pool's check is a GET of a plain path");
    }
    if (possible) {
      draft.checkPath = path;
      if (method.equals("OPTIONS")) {
        draft.assume(option.line(), "the check was an OPTIONS request; see that a GET passes too");
      }
    }
  }

  private void step(Directive line) {
    switch (line.word(1)) {
      case "send", "connect" -> arguments(line);
      case "expect" -> {
        if ((line.word(2).equals("status") && line.word(3).matches(STATUSES))
            || (line.word(2).equals("rstatus") && line.word(3).matches(STATUS_PATTERN))) {
          draft.skip(line.line(), "http-check expect: any 2xx or 3xx passes a pool's check");
        } else {
          connectOnly(line.line(), "http-check expect: a pool's check can only want 2xx or 3xx");
        }
      }
      default -> draft.skip(line.line(), "http-check: " + PoolDraft.NO_SUCH);
    }
  }

  private void arguments(Directive line) {
    for (int at = 2; at < line.words().size(); at++) {
      switch (line.word(at)) {
        case "meth" -> method = line.word(++at);
        case "uri" -> path = line.word(++at);
        case "port" -> draft.checkPort(line.line(), line.word(++at));
        case "ver", "comment" -> at++;
        case "default", "linger" -> {}
        default -> {
          connectOnly(line.line(), "http-check: a pool's check has no TLS, headers or body");
          return;
        }
      }
    }
  }

  private void connectOnly(int line, String why) {
    possible = false;
    draft.unsafe(
        line,
        why + ", so the check is now a connect; set check.path if plain HTTP gets a 2xx or 3xx");
  }
}

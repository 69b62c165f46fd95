package dev.joingate.config.importer;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The lines that are in effect for one section, once its own have replaced its defaults'. */
final class HaproxySettings {
  /** The one setting behind {@code option httpchk}, {@code option tcp-check} and their like. */
  static final String CHECK = "check";

  private final Map<String, Directive> single = new LinkedHashMap<>();
  private final List<Directive> repeated = new ArrayList<>();

  HaproxySettings(HaproxyProxy proxy) {
    for (int at = proxy.defaults().size() - 1; at >= 0; at--) {
      read(proxy.defaults().get(at));
    }
    read(proxy.section());
  }

  /** A setting that has one value, such as {@code mode} or {@code timeout client}. */
  Optional<Directive> get(String setting) {
    return Optional.ofNullable(single.get(setting));
  }

  /** Lines that add up, those of the defaults first. */
  List<Directive> all(String... keywords) {
    List<String> wanted = List.of(keywords);
    return repeated.stream().filter(line -> wanted.contains(line.keyword())).toList();
  }

  List<Directive> lines() {
    return Stream.concat(single.values().stream(), repeated.stream()).toList();
  }

  static boolean isCheck(String option) {
    return option.matches("httpchk|smtpchk|ssl-hello-chk|[a-z]+-check");
  }

  private void read(Directive section) {
    if (!section.all("http-check").isEmpty()) {
      repeated.removeIf(line -> line.keyword().equals("http-check"));
    }
    for (Directive line : section.block()) {
      switch (line.keyword()) {
        case "mode", "balance", "maxconn" -> single.put(line.keyword(), line);
        case "timeout" -> single.put("timeout " + line.word(1), line);
        case "clitimeout" -> single.put("timeout client", line);
        case "srvtimeout" -> single.put("timeout server", line);
        case "option" -> single.put(option(line.word(1)), line);
        case "no" -> single.remove(option(line.word(2)));
        default -> repeated.add(line);
      }
    }
  }

  private static String option(String name) {
    return isCheck(name) ? CHECK : "option " + name;
  }
}

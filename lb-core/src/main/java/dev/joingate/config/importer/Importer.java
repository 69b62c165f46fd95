package dev.joingate.config.importer;

import dev.joingate.config.BadConfiguration;
import dev.joingate.config.Machine;
import dev.joingate.config.SettingsLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The way in. It asks no DNS, and throws {@link BadConfiguration} for a file that it cannot use.
 */
public final class Importer {
  /** HAProxy's files have no blocks, though a template's may have double braces. */
  private static final Pattern NGINX =
      Pattern.compile(
          "^ *+(?:(?:stream|http|events|server|upstream"
              + " ++[^\\s{]++)(?:\\s|#.*+)*+\\{(?![{%])|(?:include|load_module) [^;\n"
              + "]*+;)",
          Pattern.MULTILINE);

  /**
   * A configuration that loads as it stands.
   *
   * @param product HAProxy or nginx
   * @param notes in the order of their lines
   * @param advice whether the old balancer is still needed; empty unless pools were asked for
   */
  public record Result(String product, String configuration, List<Note> notes, String advice) {
    public Result(String product, String configuration, List<Note> notes) {
      this(product, configuration, notes, "");
    }
  }

  private Importer() {}

  public static Result convert(Source source, Choices choices, Machine machine) {
    Templates.refuse(source);
    Balancer balancer =
        NGINX.matcher(source.text()).find() ? NginxReader.read(source) : HaproxyReader.read(source);
    Selection found = Selection.of(source, balancer, choices);
    List<Note> notes = new ArrayList<>(balancer.notes());
    DistributionGuess guess = DistributionGuess.of(found, choices, notes);
    Selection selection =
        guess.distribution().profile().hasRegistrationPort() ? found : found.withoutRegistration();
    selection.chosen().forEach(route -> notes.addAll(route.pool().review().get()));
    if (!choices.pools()) {
      selection.others().forEach(route -> notes.add(LeftBehind.note(route, guess.distribution())));
    }
    if (selection.registration().isEmpty()) {
      UnsupportedRemark.of(selection.api(), selection.others())
          .ifPresent(remark -> notes.add(Note.unsafe(0, remark)));
    }
    List<Servers.Entry> servers = Servers.of(source, selection, choices.externalDatastore(), notes);
    List<Listeners.Entry> listeners =
        new Listeners(source, balancer.otherListeners(), notes).of(selection, guess.distribution());
    PlainPools.Outcome pools =
        choices.pools()
            ? new PlainPools(listeners, servers, notes).of(source, balancer, selection)
            : new PlainPools.Outcome(List.of(), List.of());

    Printer printer = new Printer(balancer.product());
    printer.distribution(guess.distribution(), guess.why());
    printer.evidence(choices);
    printer.servers(servers, listeners);
    printer.lastResort(guess.distribution());
    printer.listeners(listeners);
    printer.pools(pools.entries());
    printer.host(listeners, pools.entries());
    check(source, printer.text(), machine);
    return new Result(
        balancer.product(),
        printer.text(),
        notes.stream().distinct().sorted(Comparator.comparingInt(Note::line)).toList(),
        choices.pools() ? LeftBehind.advice(balancer, pools.left()) : "");
  }

  /** The loader has the last word, so that its rules need no copy here. */
  private static void check(Source source, String configuration, Machine machine) {
    try {
      SettingsLoader.parse(configuration, Path.of("/joingate.conf"), machine);
    } catch (BadConfiguration refusal) {
      throw source.problem(0, "the result would not load: " + refusal.problem(), refusal.fix());
    }
  }
}

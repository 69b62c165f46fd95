package dev.joingate.cli;

import dev.joingate.config.Addresses;
import dev.joingate.config.ConfigWarnings;
import dev.joingate.config.Settings;
import dev.joingate.config.SettingsLoader;
import dev.joingate.daemon.Preflight;
import dev.joingate.logging.Logs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "validate",
    description = "Check a configuration and its credentials, without probing.")
final class ValidateCommand implements Callable<Integer> {
  @Mixin ConfigOptions config = new ConfigOptions();

  @Option(
      names = "--sidecar",
      description = "Check it as a sidecar's (default file: /etc/joingate/sidecar.conf).")
  boolean sidecar;

  @Mixin Output output = new Output();

  private record Result(
      boolean valid,
      String distribution,
      int servers,
      Map<String, String> listeners,
      List<String> warnings,
      Map<String, String> pools) {}

  @Override
  public Integer call() {
    Logs.forCommand();
    Settings settings = SettingsLoader.load(sidecar ? config.sourceOfSidecar() : config.source());
    Preflight.refuseLoops(settings);
    List<String> warnings = new ArrayList<>(ConfigWarnings.of(settings));
    warnings.addAll(Preflight.stateOf(Preflight.credentials(settings)).problems());
    Map<String, String> listeners = new LinkedHashMap<>();
    settings.bound().forEach(l -> listeners.put(l.name(), Addresses.text(l.bind())));
    Map<String, String> pools = new LinkedHashMap<>();
    settings.host().pools().forEach(pool -> pools.put(pool.name(), Addresses.text(pool.bind())));
    Result result =
        new Result(
            true,
            settings.distribution().id(),
            settings.servers().size(),
            listeners,
            warnings,
            pools);
    output.report(result, () -> describe(result));
    return Main.FINE;
  }

  private static String describe(Result result) {
    StringBuilder text = new StringBuilder("The configuration is valid: " + result.distribution());
    text.append(", ")
        .append(result.servers())
        .append(result.servers() == 1 ? " server" : " servers");
    result.listeners().forEach((name, bind) -> text.append(", " + name + " on " + bind));
    result.pools().forEach((name, bind) -> text.append(", pool " + name + " on " + bind));
    result.warnings().forEach(warning -> text.append("\nWarning: ").append(warning));
    return text.toString();
  }
}

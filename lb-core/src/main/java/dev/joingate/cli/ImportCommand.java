package dev.joingate.cli;

import dev.joingate.config.BadConfiguration;
import dev.joingate.config.Machine;
import dev.joingate.config.Origin;
import dev.joingate.config.Spelling;
import dev.joingate.config.importer.Choices;
import dev.joingate.config.importer.Importer;
import dev.joingate.config.importer.Note;
import dev.joingate.config.importer.Source;
import dev.joingate.control.FileErrors;
import dev.joingate.probes.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description =
        "Print a configuration made from an haproxy.cfg or an nginx stream file. What was skipped,"
            + " assumed or unsafe goes to standard error.")
final class ImportCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "FILE",
      description = "The old balancer's file, or - for standard input.")
  Path file = Path.of("-");

  @Option(
      names = "--distribution",
      paramLabel = "NAME",
      completionCandidates = InstallationOptions.DistributionIds.class,
      description = "One of ${COMPLETION-CANDIDATES} (default: what the file suggests).")
  @Nullable String distribution;

  @Option(
      names = "--api-pool",
      paramLabel = "NAME",
      description = "The apiservers' backend or upstream (default: the one with servers on 6443).")
  @Nullable String apiPool;

  @Option(
      names = "--registration-pool",
      paramLabel = "NAME",
      description = "RKE2's supervisors' pool (default: the one with servers on 9345).")
  @Nullable String registrationPool;

  @Option(
      names = "--credentials",
      paramLabel = "DIR",
      description = "Probe directly with this folder's credentials, in place of asking sidecars.")
  @Nullable Path credentials;

  @Option(names = "--external-datastore", description = "The servers run no etcd members.")
  boolean externalDatastore;

  @Option(
      names = "--pools",
      description = "Convert the other plain TCP pools too, such as the ingress on 80 and 443.")
  boolean pools;

  @Mixin Output output = new Output();

  private record Remark(int line, String kind, String text) {}

  private record Report(String from, String configuration, List<Remark> notes, String advice) {}

  @Override
  public Integer call() {
    Choices choices =
        new Choices(
            distribution == null ? null : Spelling.distribution(distribution),
            apiPool,
            registrationPool,
            credentials,
            externalDatastore,
            pools);
    Source source = read();
    Importer.Result result = Importer.convert(source, choices, Machine.local());
    List<Remark> remarks = new ArrayList<>();
    for (Note note : result.notes()) {
      remarks.add(new Remark(note.line(), note.kind().id(), note.text()));
      output
          .err()
          .println(
              Text.printable(
                  source.place(note.line()) + ": " + note.kind().id() + ": " + note.text(), 1000));
    }
    if (!result.advice().isEmpty()) {
      output.err().println(Text.printable(result.advice(), 1000));
    }
    output.report(
        new Report(result.product(), result.configuration(), remarks, result.advice()),
        () -> result.configuration().stripTrailing());
    return Main.FINE;
  }

  private Source read() {
    try {
      if (file.toString().equals("-")) {
        return Source.read("standard input", System.in);
      }
      try (InputStream in = Files.newInputStream(file)) {
        return Source.read(file.toString(), in);
      }
    } catch (IOException e) {
      throw new BadConfiguration(
          new Origin(file.toString()),
          "this cannot be read: " + FileErrors.plain(e),
          "Give the path of an haproxy.cfg or an nginx file that this user may read, or - for"
              + " standard input.");
    }
  }
}

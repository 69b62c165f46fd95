package dev.joingate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joingate.admin.Answer;
import dev.joingate.admin.Json;
import dev.joingate.admin.Version;
import dev.joingate.config.BadConfiguration;
import dev.joingate.control.Declined;
import dev.joingate.daemon.Refused;
import dev.joingate.logging.Logs;
import dev.joingate.probes.Text;
import java.io.PrintWriter;
import java.security.Security;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. Exit status: 0 fine, 1 the cluster or server is not, 2 a wrong call. */
@Command(
    name = "joingate",
    scope = CommandLine.ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Versions.class,
    sortOptions = false,
    description =
        "The load balancer for a Kubernetes control plane. It sends connections only to servers"
            + " that are ready members of the right cluster.")
public final class Main {
  static final int FINE = 0;
  static final int UNWELL = 1;
  static final int WRONG_CALL = 2;

  private Main() {}

  public static void main(String[] arguments) {
    // The JVM would keep an answer for 30 s and a failure for 10, whatever dns-interval says.
    Security.setProperty("networkaddress.cache.ttl", "0");
    Security.setProperty("networkaddress.cache.negative.ttl", "0");
    int exit =
        run(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments);
    Logs.flush();
    System.exit(exit);
  }

  static int run(PrintWriter out, PrintWriter err, String... arguments) {
    return commandLine(arguments).setOut(out).setErr(err).execute(arguments);
  }

  static CommandLine commandLine(String... arguments) {
    CommandLine line = new CommandLine(new Main());
    // Reading a command's annotations takes time, so only the one that is called is loaded.
    Supplier<Object> called = arguments.length == 0 ? null : Commands.ALL.get(arguments[0]);
    (called == null ? Commands.ALL.values() : List.of(called))
        .forEach(command -> line.addSubcommand(command.get()));
    line.getCommandSpec()
        .usageMessage()
        .footer(
            "%nExit status: 0 fine, 1 the cluster or server is not, 2 a wrong call or"
                + " configuration.");
    return line.setExpandAtFiles(false)
        .registerConverter(Duration.class, Durations::parse)
        .setParameterExceptionHandler((mistake, ignored) -> wrongCall(mistake))
        .setExecutionExceptionHandler((fault, command, parsed) -> failed(fault, command));
  }

  private static int wrongCall(ParameterException mistake) {
    CommandLine command = mistake.getCommandLine();
    PrintWriter err = command.getErr();
    err.println("joingate: " + Text.printable(String.valueOf(mistake.getMessage())));
    UnmatchedArgumentException.printSuggestions(mistake, err);
    err.println("See `" + command.getCommandSpec().qualifiedName() + " --help`.");
    return WRONG_CALL;
  }

  private static int failed(Exception fault, CommandLine command) throws Exception {
    String message = String.valueOf(fault.getMessage());
    Answer answer;
    if (fault instanceof Refused refused) {
      answer = refused.answer();
    } else if (fault instanceof Declined declined) {
      answer = Answer.of(declined.isWrongCall() ? WRONG_CALL : UNWELL, message);
    } else if (fault instanceof BadConfiguration) {
      answer = Answer.of(WRONG_CALL, message);
    } else {
      throw fault;
    }
    Logs.flush();
    answer.text().lines().forEach(text -> command.getErr().println(indented(text)));
    if (command.getParseResult().hasMatchedOption("--json")) {
      command.getOut().println(Json.PRETTY.toJson(answer));
    }
    return answer.exit();
  }

  private static String indented(String line) {
    return (line.startsWith(" ") ? "  " : "") + Text.printable(line, 4000);
  }

  static final class Versions implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"joingate " + Version.NUMBER};
    }
  }
}

package dev.joingate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joingate.control.Declined;
import dev.joingate.inspect.MemberRemoval;
import dev.joingate.logging.Logs;
import dev.joingate.members.Removal;
import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "remove",
    description = {
      "Remove a dead etcd member from the home cluster. Needs no daemon.",
      "It refuses a member that still answers, and a removal that could cost the quorum. One that"
          + " is gone already is a success."
    })
final class MemberRemoveCommand implements Callable<Integer> {
  @Parameters(paramLabel = "MEMBER", description = "Its id, its name or its address.")
  String word = "";

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask.")
  boolean yes;

  @Option(names = "--dry-run", description = "Show what would happen, and change nothing.")
  boolean dryRun;

  @Mixin ConfigOptions config = new ConfigOptions();
  @Mixin DataDirOption dataDir = new DataDirOption();
  @Mixin Output output = new Output();

  /** The outcome is {@code removed}, {@code would-remove} or {@code already-gone}. */
  private record Result(
      String outcome,
      String clusterId,
      @Nullable EtcdMember member,
      Removal.Count before,
      Removal.Count after) {}

  @Override
  public Integer call() throws InterruptedException, IOException {
    if (word.isBlank()) {
      throw Declined.wrongCall("MEMBER is empty; give a member's id, name or address");
    }
    Logs.forCommand();
    try (MemberRemoval removal = new MemberRemoval(config.load(dataDir.path))) {
      MemberRemoval.Proposal proposal = removal.propose(word);
      Removal plan = proposal.plan();
      EtcdMember member = plan.member();
      if (member == null) {
        String members = Removal.describe(proposal.members());
        return report(
            "already-gone",
            plan,
            "Cluster "
                + plan.clusterId()
                + " has no member \""
                + word
                + "\", so there is nothing to remove. The members are: "
                + members);
      }
      output.progress(
          Text.printable(
              "Member: "
                  + Removal.describe(List.of(member))
                  + (member.learner() ? ", a learner" : "")
                  + ", does not answer",
              1000));
      output.progress("Before: " + plan.before().describe());
      output.progress("After:  " + plan.after().describe());
      if (dryRun) {
        return report("would-remove", plan, "Dry run: nothing was changed.");
      }
      confirm(plan);
      removal.carryOut(plan, output::progress);
      return report(
          "removed",
          plan,
          "Removed member "
              + member.id()
              + ". Wipe that server's etcd data before it joins again.");
    }
  }

  private void confirm(Removal plan) throws IOException {
    if (yes) {
      return;
    }
    output.err().print("Remove it from cluster " + plan.clusterId() + "? [y/N] ");
    output.err().flush();
    String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    if (answer == null) {
      throw Declined.wrongCall(
          "\nno answer was given, so nothing was removed. In a script, add --yes.");
    }
    if (!answer.strip().matches("(?i)y|yes")) {
      throw Declined.notNow("nothing was removed.");
    }
  }

  private int report(String outcome, Removal plan, String text) {
    output.report(
        new Result(outcome, plan.clusterId(), plan.member(), plan.before(), plan.after()),
        () -> Text.printable(text, 2000));
    return Main.FINE;
  }
}

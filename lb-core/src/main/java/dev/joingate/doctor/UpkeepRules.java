package dev.joingate.doctor;

import static java.util.Objects.requireNonNull;

import dev.joingate.probes.EtcdView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What is not broken yet: the margin of voters, alarms and the database's size. */
final class UpkeepRules {
  private static final long MIB = 1 << 20;
  private static final long DEFAULT_QUOTA = 2048 * MIB;
  private static final double NEARLY_FULL = 0.8;

  private UpkeepRules() {}

  static void apply(Examination exam) {
    if (exam.members.haveQuorum()) {
      margin(exam);
    }
    List<Member> answering = exam.members.all().stream().filter(m -> m.view() != null).toList();
    Map<String, Set<String>> alarms = new TreeMap<>();
    for (Member member : answering) {
      for (EtcdView.Alarm alarm : requireNonNull(member.view()).alarms()) {
        alarms.computeIfAbsent(alarm.type(), type -> new TreeSet<>()).add(alarm.memberId());
      }
    }
    alarms.forEach((type, ids) -> alarm(exam, type, ids, answering));
    if (!alarms.containsKey("NOSPACE")) {
      size(exam, answering);
    }
  }

  private static void margin(Examination exam) {
    List<Member> voters = exam.members.voters();
    int needed = voters.size() / 2 + 1;
    long up = voters.stream().filter(v -> v.works() || (v.view() == null && !v.dead())).count();
    String tally = "%d of %d voters are up, and quorum is %d".formatted(up, voters.size(), needed);
    // A lone server was never meant to spare one.
    if (up <= needed && voters.size() > 1) {
      exam.warn(
          Problem.NO_SPARE_FAILURE,
          "one more failure stops the cluster",
          List.of(tally),
          Step.of(
              "Restart no server until "
                  + (up < voters.size()
                      ? "the others are back or replaced."
                      : "a third has joined.")));
    }
    if (voters.size() % 2 == 0) {
      exam.warn(
          Problem.EVEN_VOTERS,
          "%d voters survive no more failures than %d".formatted(voters.size(), voters.size() - 1),
          List.of(tally),
          Step.of(voters.size() == 2 ? "Add a third server." : "Add one server or remove one."));
    }
  }

  private static void alarm(
      Examination exam, String type, Set<String> ids, List<Member> answering) {
    List<String> evidence = new ArrayList<>();
    for (String id : ids) {
      Member member = answering.stream().filter(m -> m.id().equals(id)).findFirst().orElse(null);
      evidence.add("raised for member " + (member == null ? id : member.label()));
      if (member != null && type.equals("CORRUPT")) {
        exam.explains(member.server());
      }
    }
    // A learner refuses maintenance.
    Member voter = answering.stream().filter(Member::votes).findFirst().orElse(answering.get(0));
    Step disarm = Step.of("Then:", exam.fixes.etcdctl(voter.clientUrl(), "alarm disarm"));
    if (type.equals("NOSPACE")) {
      exam.error(
          Problem.ETCD_ALARM,
          "etcd has a NOSPACE alarm, and refuses writes",
          evidence,
          Step.of(
              "Take a snapshot and drop old revisions, on a server (etcdctl is in the etcd-client"
                  + " package, or in etcd's container):",
              exam.fixes.etcdctl(voter.clientUrl(), "snapshot save before-compaction.db")
                  + " && "
                  + exam.fixes.etcdctl(
                      voter.clientUrl(), "compact " + requireNonNull(voter.view()).revision())),
          defragment(exam, answering.stream().filter(Member::votes).toList()),
          exam.fixes.raiseQuota(2 * Math.max(quota(exam, voter), largestSize(answering))),
          disarm);
    } else {
      exam.error(
          Problem.ETCD_ALARM,
          "etcd has a " + type + " alarm",
          evidence,
          Step.of(
              "Replace that member's server as "
                  + Fixes.RUNBOOKS
                  + " says. If the alarm names member 0,"
                  + " or most members, restore a snapshot."),
          disarm);
    }
  }

  private static void size(Examination exam, List<Member> answering) {
    List<Member> full =
        answering.stream().filter(m -> size(m) >= quota(exam, m) * NEARLY_FULL).toList();
    List<Member> guessed = full.stream().filter(m -> knownQuota(exam, m) == null).toList();
    if (guessed.stream().anyMatch(member -> size(member) > DEFAULT_QUOTA)) {
      exam.skip(
          "database-size",
          "it is over etcd's default quota with no alarm, so the quota was raised",
          "add --etcd-quota SIZE");
    } else if (!full.isEmpty()) {
      long quota = quota(exam, full.get(0));
      List<String> evidence = new ArrayList<>();
      for (Member member : full) {
        evidence.add(
            "%s: %d MiB, of which %d MiB are in use"
                .formatted(
                    member.label(),
                    size(member) / MIB,
                    requireNonNull(member.view()).storage().dbSizeInUse() / MIB));
      }
      if (!guessed.isEmpty()) {
        evidence.add("that quota is etcd's default; if yours differs, add --etcd-quota SIZE");
      }
      exam.warn(
          Problem.DATABASE_NEAR_QUOTA,
          "etcd's database is near its quota of %d MiB, where writes stop".formatted(quota / MIB),
          evidence,
          defragment(exam, full),
          exam.fixes.raiseQuota(2 * Math.max(quota, largestSize(answering))));
    }
  }

  private static Step defragment(Examination exam, List<Member> members) {
    return new Step(
        "On a server, defragment one member at a time; each pauses meanwhile:",
        members.stream()
            .map(member -> exam.fixes.etcdctl(member.clientUrl(), "--command-timeout 5m defrag"))
            .toList());
  }

  private static long size(Member member) {
    return requireNonNull(member.view()).storage().dbSize();
  }

  private static long largestSize(List<Member> members) {
    return members.stream().mapToLong(UpkeepRules::size).max().orElse(0);
  }

  private static long quota(Examination exam, Member member) {
    return Objects.requireNonNullElse(knownQuota(exam, member), DEFAULT_QUOTA);
  }

  /** What the operator says, or else what the member does. */
  private static @Nullable Long knownQuota(Examination exam, Member member) {
    if (exam.question.quota() != null) {
      return exam.question.quota();
    }
    EtcdView.Storage storage = requireNonNull(member.view()).storage();
    Long reported =
        EtcdVersion.of(storage.version()).reportsQuota()
            ? Long.valueOf(storage.quota() == 0 ? DEFAULT_QUOTA : storage.quota())
            : exam.seen.comparisons().quotas().get(requireNonNull(member.server()).id());
    // A negative quota is none.
    return reported != null && reported < 0 ? Long.valueOf(Long.MAX_VALUE) : reported;
  }
}

package dev.joingate.admission;

import static dev.joingate.admission.HomePolicy.From.ANY;
import static dev.joingate.admission.HomePolicy.From.ANY_HOME;
import static dev.joingate.admission.HomePolicy.From.NO_HOME;
import static dev.joingate.admission.HomePolicy.From.PROVISIONAL;

import dev.joingate.admission.HomeEvent.Cause;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Decides which servers are the home cluster. {@code docs/home-cluster.md} has the same table, with
 * cases. {@link HomeSituation} answers each row's question, and {@link HomeTransitions} makes each
 * move.
 */
final class HomePolicy {
  /** The states to which a row applies. */
  enum From {
    ANY,
    NO_HOME,
    ANY_HOME,
    PROVISIONAL;

    boolean includes(HomeState state) {
      return switch (this) {
        case ANY -> true;
        case NO_HOME -> state instanceof HomeState.NoHome;
        case ANY_HOME -> state instanceof HomeState.WithHome;
        case PROVISIONAL -> state instanceof HomeState.WithHome with && with.home().provisional();
      };
    }
  }

  /** From which states, when, and to what. The first row that fits wins. */
  private static final List<Row<?>> TABLE =
      List.of(
          row(ANY, HomeSituation::otherClustersCa, HomeTransitions::clearHistory),
          // Choosing a first home.
          row(NO_HOME, HomeSituation::largestHoldingMost, setHome(Cause.HOLDS_MOST)),
          row(NO_HOME, HomeSituation::largestOfAllProbed, setHome(Cause.LARGEST)),
          row(NO_HOME, HomeSituation::otherwiseWithNoHome, HomeTransitions::serveNobody),
          // Correcting a first choice that was made with too few servers in sight.
          row(PROVISIONAL, HomeSituation::majorityOutsideHome, setHome(Cause.OUTVOTED_PROVISIONAL)),
          row(PROVISIONAL, HomeSituation::outvotedByOtherCa, HomeTransitions::forgetHome),
          // Home answers. Whoever has quorum beside it, such as a reset server, is banned.
          row(ANY_HOME, HomeSituation::mostOfHomesVoters, setHome(Cause.MOST_VOTERS)),
          row(ANY_HOME, HomeSituation::homeGroup, HomeTransitions::keepHome),
          row(ANY_HOME, HomeSituation::unsettledSoleVoters, HomeTransitions::serveNobody),
          // Home does not answer. A reset or restored cluster that is not banned may take over.
          row(ANY_HOME, HomeSituation::allOfHomesServers, setHome(Cause.ALL_VOTERS_RESTORED)),
          row(ANY_HOME, HomeSituation::joinedByOnlyVoter, setHome(Cause.ONLY_VOTER_JOINED)),
          row(ANY_HOME, HomeSituation::signOfHiddenHome, HomeTransitions::serveNobody),
          row(ANY_HOME, HomeSituation::claimantWhoseWaitIsOver, setHome(Cause.CLAIM_RAN_OUT)),
          row(ANY_HOME, HomeSituation::claimant, HomeTransitions::claim),
          row(ANY_HOME, HomeSituation::otherwiseWithHomeAway, HomeTransitions::serveNobody));

  private record Row<T>(
      From from,
      Function<HomeSituation, Optional<T>> when,
      BiFunction<HomeTransitions, T, HomeDecision> to) {
    Optional<HomeDecision> apply(HomeSituation situation) {
      return from.includes(situation.memory.state())
          ? when.apply(situation).map(found -> to.apply(new HomeTransitions(situation), found))
          : Optional.empty();
    }
  }

  private HomePolicy() {}

  static HomeDecision step(HomeMemory memory, Evidence evidence) {
    HomeSituation situation = new HomeSituation(memory, evidence);
    for (Row<?> row : TABLE) {
      Optional<HomeDecision> decision = row.apply(situation);
      if (decision.isPresent()) {
        return decision.get();
      }
    }
    throw new IllegalStateException("each state's last row always fits");
  }

  /**
   * The operator's row, which comes before all others. Empty unless the server is a voter with
   * quorum.
   */
  static Optional<HomeDecision> adopt(HomeMemory memory, String serverId, Evidence evidence) {
    HomeSituation situation = new HomeSituation(memory, evidence);
    return situation.groupOf(serverId).map(group -> new HomeTransitions(situation).adopt(group));
  }

  private static <T> Row<T> row(
      From from,
      Function<HomeSituation, Optional<T>> when,
      BiFunction<HomeTransitions, T, HomeDecision> to) {
    return new Row<>(from, when, to);
  }

  private static BiFunction<HomeTransitions, Group, HomeDecision> setHome(Cause cause) {
    return (transitions, group) -> transitions.setHome(group, cause);
  }
}

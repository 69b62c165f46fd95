package dev.joingate.admission;

/** A change of the home cluster, which an operator must hear of. */
sealed interface HomeEvent {
  /** The line in the log. */
  String message();

  /** A group has become home. */
  record Chosen(Group group, Cause cause) implements HomeEvent {
    @Override
    public String message() {
      return "home is cluster " + group.clusterId() + " on " + group.servers() + ": " + cause.text;
    }
  }

  /** Why a group has become home. */
  enum Cause {
    ADOPTED("an operator adopted it"),
    HOLDS_MOST("it holds most of the etcd servers"),
    LARGEST("it is the largest group with quorum"),
    OUTVOTED_PROVISIONAL("it holds most of the etcd servers; home never did"),
    MOST_VOTERS("most of home's voters have quorum in it, whatever was inferred before"),
    ALL_VOTERS_RESTORED("TAKEOVER: all of the old home's voters answer in it"),
    ONLY_VOTER_JOINED("the old home's only server has joined it"),
    CLAIM_RAN_OUT("TAKEOVER: it had quorum for 30 s while the old home had none");

    private final String text;

    Cause(String text) {
      this.text = text;
    }
  }

  /** There is no home any more. */
  enum Forgotten implements HomeEvent {
    CA_REPLACED("the CA was replaced by an unrelated one, so the home cluster is forgotten"),
    REBUILT(
        "most servers report another CA or none, and none reports home's, so the home cluster is"
            + " forgotten"),
    OTHER_CLUSTERS_STATE(
        "the remembered home holds none of the configured servers, and they have another CA, so it"
            + " is forgotten"),
    OUTVOTED_BY_OTHER_CA("servers under another CA rival the home cluster, so it is forgotten");

    private final String message;

    Forgotten(String message) {
      this.message = message;
    }

    @Override
    public String message() {
      return message;
    }
  }
}

package dev.joingate.config.importer;

import dev.joingate.config.Distribution;
import java.util.List;
import java.util.stream.Stream;

/** Says what stays with the old balancer. */
final class LeftBehind {
  private static final int KONNECTIVITY = 8132;
  private static final int LISTED = 8;

  private LeftBehind() {}

  /** For a pool that is not the control plane's, when pools were not asked for. */
  static Note note(Route route, Distribution distribution) {
    int line = route.pool().line();
    String pool = "pool " + route.describe();
    if (route.serverPort() == Route.REGISTRATION && !distribution.profile().hasRegistrationPort()) {
      return Note.skipped(
          line,
          pool
              + ": only "
              + Selection.REGISTERING.titles("or")
              + " registers there, and --pools leaves it too; keep the old balancer for whatever"
              + " dials it");
    }
    return Note.skipped(
        line,
        pool
            + switch (route.serverPort()) {
              case KONNECTIVITY ->
                  ": if it is konnectivity, add it as a further listener; or convert it with"
                      + " --pools";
              case Endpoint.NO_PORT ->
                  ": write its ports out, if it is the control plane's or --pools is to convert it";
              case Route.API, Route.REGISTRATION ->
                  ": --pools converts no control plane's; import another cluster into a file of its"
                      + " own, with --api-pool";
              default ->
                  " and its front ends: convert them with --pools, or keep the old balancer for"
                      + " them";
            });
  }

  /** The last word, when pools were asked for. */
  static String advice(Balancer balancer, List<String> pools) {
    List<String> left =
        Stream.concat(
                pools.stream(),
                balancer.otherListeners().stream()
                    .filter(other -> !other.ownPage())
                    .map(Balancer.OtherListener::title))
            .distinct()
            .toList();
    if (left.isEmpty()) {
      return "Every pool was converted. Once you have read the notes, joingate can replace "
          + balancer.product()
          + ".";
    }
    return "Keep "
        + balancer.product()
        + " for "
        + String.join(", ", left.subList(0, Math.min(left.size(), LISTED)))
        + (left.size() > LISTED ? " and " + (left.size() - LISTED) + " more" : "")
        + ". Or remove the lines that you can do without, and import again.";
  }
}

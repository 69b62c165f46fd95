package dev.joingate.routing;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The routes of one listener.
 *
 * @param emptySince when the last route went; {@link Loop#NEVER} if there are routes, or never were
 * @param holdUntil with no route, clients wait for one until then, and after that are closed at
 *     once
 */
public record Pool(String listener, List<Route> routes, long emptySince, long holdUntil) {
  public Pool {
    routes = List.copyOf(routes);
  }

  public @Nullable Route route(String serverId) {
    for (Route route : routes) {
      if (route.serverId().equals(serverId)) {
        return route;
      }
    }
    return null;
  }
}

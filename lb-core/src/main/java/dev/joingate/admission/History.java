package dev.joingate.admission;

import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.EtcdView;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What admission remembers across restarts.
 *
 * @param strays oldest first
 * @param authorities the CAs under which the rest was learned
 */
public record History(@Nullable Home home, List<Stray> strays, Set<String> authorities) {
  public static final History NONE = new History(null, List.of(), Set.of());

  public History {
    strays = List.copyOf(strays);
    authorities = Set.copyOf(authorities);
  }

  public List<EtcdMember> members() {
    return home == null ? List.of() : home.members();
  }

  /**
   * A member that is known not to be home's, whatever its ids suggest later.
   *
   * @param rival it had quorum beside a working home, or was left behind when home moved. Otherwise
   *     its only fault is a revision lower than home had reached.
   */
  public record Stray(String clusterId, String memberId, boolean rival) {
    boolean is(EtcdView view) {
      return clusterId.equals(view.clusterId()) && memberId.equals(view.memberId());
    }
  }
}

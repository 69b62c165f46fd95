package dev.joingate.monitor;

import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdView;
import dev.joingate.probes.Fact;
import java.util.List;

/** The part of a fact whose change is news, as opposed to revisions and sizes that always move. */
final class Gist {
  private Gist() {}

  static Object of(Fact fact) {
    EtcdView view = fact instanceof EtcdFact etcd ? etcd.view() : null;
    return view == null
        ? fact
        : List.of(view.session(), view.learner(), view.quorum(), view.members(), view.alarms());
  }
}

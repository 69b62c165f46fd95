package dev.joingate.simulation;

import dev.joingate.probes.EtcdMember;
import dev.joingate.probes.EtcdView;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** One etcd raft log. Two objects are two clusters, even where all their ids are the same. */
public final class Cluster {
  public final String id;
  public final List<EtcdView.Alarm> alarms = new ArrayList<>();

  /** Rises by one with each read, as a live cluster's does between probes. */
  public long revision;

  /** While set, linearizable reads hang on every member. */
  public boolean electing;

  private final Map<String, EtcdMember> members = new LinkedHashMap<>();
  private final World world;

  Cluster(World world, String id, long revision) {
    this.world = world;
    this.id = id;
    this.revision = revision;
  }

  public List<EtcdMember> members() {
    return List.copyOf(members.values());
  }

  /** The servers that hold a listed member's data, running or not. */
  public List<Host> hosts() {
    return world.hosts().stream().filter(this::holds).toList();
  }

  public Set<String> voters() {
    return members.keySet().stream().filter(this::votes).collect(Collectors.toSet());
  }

  public boolean hasQuorum() {
    int present = 0;
    for (Host host : world.hosts()) {
      present +=
          holds(host) && votes(host.memberId) && host.runs(Part.ETCD) && !host.isolated ? 1 : 0;
    }
    return present * 2 > voters().size();
  }

  /** Wipes the server and starts it as a learner. An added member's id is always new. */
  public void addLearner(Host host) {
    members.values().removeIf(member -> member.peerUrls().equals(host.urls(2380)));
    enrol(host, world.freshId(), true);
  }

  public void promote(Host host) {
    list(host, false);
  }

  public void join(Host host) {
    addLearner(host);
    promote(host);
  }

  /** The member exits, unless it is cut off and so never hears of it. */
  public void remove(Host host) {
    members.values().removeIf(member -> member.peerUrls().equals(host.urls(2380)));
    if (host.cluster == this && !host.isolated) {
      host.stop(Part.ETCD);
    }
  }

  void enrol(Host host, String memberId, boolean learner) {
    host.stop(Part.ETCD);
    host.cluster = this;
    host.memberId = memberId;
    list(host, learner);
    host.remember();
    host.start();
  }

  boolean holds(Host host) {
    return host.cluster == this && members.containsKey(host.memberId);
  }

  boolean votes(String memberId) {
    return members.containsKey(memberId) && !members.get(memberId).learner();
  }

  private void list(Host host, boolean learner) {
    members.put(
        host.memberId,
        new EtcdMember(host.memberId, host.name, learner, host.urls(2380), host.urls(2379)));
  }
}

package dev.joingate.admission;

import dev.joingate.config.Listener;
import dev.joingate.config.Role;
import dev.joingate.discovery.Server;
import dev.joingate.monitor.Observation;
import dev.joingate.monitor.PortStatus;
import dev.joingate.monitor.ServerPort;
import dev.joingate.probes.ApiserverFact;
import dev.joingate.probes.EtcdFact;
import dev.joingate.probes.EtcdMember;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The servers of home's voters whose etcd joingate cannot see, and what else is known of them. */
final class UnseenVoters {
  private final Evidence evidence;
  private final Set<String> lostEtcd;
  private final List<Server> servers;

  UnseenVoters(HomeMemory memory, Evidence evidence) {
    this.evidence = evidence;
    lostEtcd = memory.lostEtcd();
    List<EtcdMember> voters =
        memory.members().stream().filter(member -> !member.learner()).toList();
    servers =
        evidence.servers().stream()
            .filter(
                server ->
                    evidence.hasMember(server)
                        && !isSeen(server)
                        && EtcdServers.isListed(server, voters))
            .toList();
  }

  /** The servers remembered as having lost their etcd, and those that say so now. */
  static Set<String> lostEtcd(HomeMemory memory, Evidence evidence) {
    Set<String> ids = new HashSet<>();
    for (Server server : evidence.servers()) {
      Observation<ApiserverFact> apiserver = evidence.of(server).apiserver();
      if (memory.lostEtcd().contains(server.id())
          || (apiserver != null && apiserver.fact().failingChecks().contains("etcd"))) {
        ids.add(server.id());
      }
    }
    return ids;
  }

  /** The id of a server which shows that they may have quorum all the same. */
  Optional<String> signOfLife() {
    if (servers.isEmpty()) {
      return Optional.empty();
    }
    // With split roles, home's apiservers are on other servers than its members. One that lost its
    // etcd with home, and is ready again, has most likely moved to the claimant.
    Stream<Server> apiservers =
        Stream.concat(
            servers.stream(),
            evidence.servers().stream()
                .filter(server -> !evidence.hasMember(server) && !lostEtcd.contains(server.id())));
    return Stream.concat(
            apiservers.filter(this::isReady).map(Server::id),
            ports().stream()
                .filter(port -> evidence.ports().getOrDefault(port, PortStatus.UNKNOWN).open())
                .map(ServerPort::serverId))
        .findFirst();
  }

  /** Where a sidecar is silent, only the clients' port can give a sign. */
  Set<ServerPort> ports() {
    String ofEtcdOnly =
        evidence.settings().distribution().supervisorListener().orElse(Listener.API);
    return servers.stream()
        .filter(server -> evidence.of(server).sidecarFailure() != null)
        .map(
            server ->
                new ServerPort(
                    server.has(Role.CONTROL_PLANE) ? Listener.API : ofEtcdOnly, server.id()))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private boolean isSeen(Server server) {
    Observation<EtcdFact> etcd = evidence.of(server).etcd();
    return etcd != null && etcd.fact().view() != null && !evidence.expired(etcd);
  }

  private boolean isReady(Server server) {
    Observation<ApiserverFact> apiserver = evidence.of(server).apiserver();
    return apiserver != null && apiserver.fact().status() == 200 && !evidence.expired(apiserver);
  }
}

package dev.joingate.probes;

import java.util.List;

/** An entry of etcd's member list. One that has never started has no name and no client URL. */
public record EtcdMember(
    String id, String name, boolean learner, List<String> peerUrls, List<String> clientUrls) {
  public EtcdMember {
    peerUrls = List.copyOf(peerUrls);
    clientUrls = List.copyOf(clientUrls);
  }
}

package dev.joingate.doctor;

import dev.joingate.distribution.Instruction;
import dev.joingate.distribution.Repairs;

/** Makes steps of a distribution's repairs, with the words that all distributions share. */
record Fixes(Repairs repairs) {
  static final String DOCS = "/usr/share/doc/joingate/docs/";
  static final String RUNBOOKS = DOCS + "runbooks.md";

  Step readLog(String text) {
    return Step.of(text, repairs.logCommand());
  }

  /** For a server whose own etcd data is to be given up. */
  Step rejoin(String when, String server) {
    return step(when + " (see " + RUNBOOKS + "). ", repairs.rejoin(server));
  }

  Step regainQuorum() {
    return step(
        "Only if half or more are gone for good (" + RUNBOOKS + " has the steps that follow): ",
        repairs.regainQuorum());
  }

  Step peerAddress() {
    return Step.of(
        repairs.setPeerAddress()
            + " to that server's address on the network that all servers share. A member keeps its"
            + " peer URL, so one that joined must be removed and join again; for the only voter"
            + " see "
            + RUNBOOKS
            + ".");
  }

  Step renameJoiner() {
    return Step.of(
        "Give the joining server another host name, or set " + repairs.nodeNameSetting() + ".");
  }

  Step addName(String host) {
    return step("", repairs.addName(host));
  }

  Step renew(boolean etcd) {
    return step("", etcd ? repairs.renewEtcdCertificates() : repairs.renewCertificates());
  }

  /** An etcdctl command, to run on a server, against one member's client URL. */
  String etcdctl(String url, String arguments) {
    return "etcdctl --endpoints %s %s %s"
        .formatted(Step.word(url), repairs.etcdctlCredentials(), arguments);
  }

  Step raiseQuota(long bytes) {
    return step("If that frees too little, ", repairs.raiseQuota(bytes));
  }

  Step cloudProvider() {
    return Step.of(
        "A Node gets its id from the cloud controller only if its kubelet registers it with "
            + repairs.cloudProviderSetting()
            + ". Set that for new machines.");
  }

  private Step step(String lead, Instruction instruction) {
    String caution = repairs.caution().map(text -> "[" + text + "] ").orElse("");
    return new Step(caution + lead + instruction.text(), instruction.commands());
  }
}

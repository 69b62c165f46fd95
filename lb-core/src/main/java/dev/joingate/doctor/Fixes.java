package dev.joingate.doctor;

import dev.joingate.config.Distribution;

/** The commands and settings that differ between distributions. */
record Fixes(Distribution distribution) {
  static final String DOCS = "/usr/share/doc/joingate/docs/";
  static final String RUNBOOKS = DOCS + "runbooks.md";
  private static final String PLAYBOOK = "ansible-playbook -i INVENTORY -b ";

  boolean isRancher() {
    return distribution.supervisorListener().isPresent();
  }

  Step readLog(String text) {
    return Step.of(
        text,
        switch (distribution) {
          case RKE2, K3S -> "journalctl -u " + unit() + " -n 100";
          case KUBEADM -> "journalctl -u kubelet -n 100; crictl ps -a";
          case KUBESPRAY -> "journalctl -u etcd -u kubelet -n 100; crictl ps -a";
        });
  }

  /** For a server whose own etcd data is to be given up. Doctor is seldom run on that one. */
  Step rejoin(String when, String server) {
    String lead =
        when
            + (distribution == Distribution.KUBESPRAY
                ? ". With " + server + " as NODE"
                : ". On " + server + " AND NOWHERE ELSE");
    return switch (distribution) {
      case RKE2, K3S ->
          Step.of(
              lead + ", with `server:` and the cluster's `token:` in " + configFile() + ":",
              distribution.id() + "-killall.sh",
              "mv %1$s/server %1$s/server.old".formatted("/var/lib/rancher/" + distribution.id()),
              "systemctl start " + unit());
      case KUBEADM ->
          Step.of(lead + ", then repeat `kubeadm join --control-plane`:", "kubeadm reset");
      case KUBESPRAY ->
          Step.of(
              lead + ", from the Kubespray folder; it must not be first in its groups:",
              PLAYBOOK + "remove-node.yml -e node=NODE",
              PLAYBOOK + "cluster.yml --limit=etcd,kube_control_plane");
    };
  }

  Step regainQuorum() {
    String lead = "Only if most are gone for good (see " + RUNBOOKS + "): ";
    return switch (distribution) {
      case RKE2, K3S ->
          Step.of(
              lead + "stop every server, and on one survivor run",
              distribution.id() + " server --cluster-reset",
              "systemctl start " + unit());
      case KUBEADM ->
          Step.of(
              lead
                  + "start one survivor's etcd once with this flag in"
                  + " /etc/kubernetes/manifests/etcd.yaml",
              "--force-new-cluster");
      case KUBESPRAY ->
          Step.of(
              lead + "list them in broken_etcd and broken_kube_control_plane, and run",
              PLAYBOOK
                  + "recover-control-plane.yml --limit etcd,kube_control_plane"
                  + " -e etcd_retries=10");
    };
  }

  Step peerAddress() {
    return Step.of(
        switch (distribution) {
              case RKE2, K3S -> "Set `node-ip` in " + configFile();
              case KUBEADM -> "Give `kubeadm init` or `kubeadm join` --apiserver-advertise-address";
              case KUBESPRAY -> "Set `ip` and `access_ip` in the inventory";
            }
            + " to that server's address on the network that all servers share. A member keeps its"
            + " peer URL, so one that joined must be removed and join again; for the only voter"
            + " see "
            + RUNBOOKS
            + ".");
  }

  Step addName(String host) {
    return switch (distribution) {
      case RKE2, K3S ->
          Step.of(
              "On each of them in turn, add it to tls-san and restart:",
              "mkdir -p " + configFile() + ".d",
              "echo %s >> %s.d/tls-san-%s.yaml"
                  .formatted(
                      Step.word("tls-san+: [\"" + host + "\"]"),
                      configFile(),
                      host.replaceAll("[^\\w.-]", "-")),
              "systemctl restart " + unit());
      case KUBEADM ->
          Step.of(
              "Add "
                  + host
                  + " to apiServer.certSANs with the first command. Then, on each of"
                  + " them in turn, run the rest:",
              "kubectl -n kube-system edit configmap kubeadm-config",
              "kubectl -n kube-system get configmap kubeadm-config"
                  + " -o jsonpath='{.data.ClusterConfiguration}' > kubeadm.yaml",
              "for f in /etc/kubernetes/pki/apiserver.crt /etc/kubernetes/pki/apiserver.key;"
                  + " do mv $f $f.old; done",
              "kubeadm init phase certs apiserver --config kubeadm.yaml");
      case KUBESPRAY ->
          Step.of(
              "Add " + host + " to supplementary_addresses_in_ssl_keys in the inventory, and run:",
              PLAYBOOK + "cluster.yml --limit=kube_control_plane");
    };
  }

  Step renew(boolean etcd) {
    if (isRancher()) {
      return Step.of(
          "On that server, one server at a time:",
          "systemctl stop " + unit(),
          distribution.id() + " certificate rotate",
          "systemctl start " + unit());
    }
    return etcd && distribution == Distribution.KUBESPRAY
        ? Step.of(
            "Have Kubespray issue etcd's certificates again:",
            PLAYBOOK
                + "cluster.yml --limit=etcd,kube_control_plane -e force_etcd_cert_refresh=true")
        : Step.of(
            "On that server, renew them, then restart its control-plane pods:",
            "kubeadm certs renew all");
  }

  /** An etcdctl command, to run on a server, against one member's client URL. */
  String etcdctl(String url, String arguments) {
    String credentials =
        switch (distribution) {
          case RKE2, K3S ->
              "--cacert %1$s/server-ca.crt --cert %1$s/client.crt --key %1$s/client.key"
                  .formatted("/var/lib/rancher/" + distribution.id() + "/server/tls/etcd");
          case KUBEADM ->
              "--cacert %1$s/ca.crt --cert %2$s.crt --key %2$s.key"
                  .formatted(
                      "/etc/kubernetes/pki/etcd", "/etc/kubernetes/pki/etcd/healthcheck-client");
          case KUBESPRAY ->
              "--cacert %1$s/ca.pem --cert %2$s.pem --key %2$s-key.pem"
                  .formatted("/etc/ssl/etcd/ssl", "/etc/ssl/etcd/ssl/admin-$(hostname)");
        };
    return "etcdctl --endpoints " + Step.word(url) + " " + credentials + " " + arguments;
  }

  Step raiseQuota(long bytes) {
    return switch (distribution) {
      case RKE2, K3S ->
          Step.of(
              "If that frees too little, add to etcd-arg in " + configFile() + ", and restart:",
              "quota-backend-bytes=" + bytes);
      case KUBEADM ->
          Step.of(
              "If that frees too little, add to /etc/kubernetes/manifests/etcd.yaml:",
              "--quota-backend-bytes=" + bytes);
      case KUBESPRAY ->
          Step.of(
              "If that frees too little, set in the inventory, and run cluster.yml:",
              "etcd_quota_backend_bytes: \"" + bytes + "\"");
    };
  }

  Step cloudProvider() {
    return Step.of(
        "A Node gets its id from the cloud controller only if its kubelet registers it with "
            + switch (distribution) {
              case RKE2 -> "`cloud-provider-name: external` in " + configFile();
              case K3S -> "`kubelet-arg: [cloud-provider=external]` in " + configFile();
              case KUBEADM -> "`cloud-provider: external` in nodeRegistration.kubeletExtraArgs";
              case KUBESPRAY -> "`cloud_provider: external` in the inventory";
            }
            + ". Set that for new machines.");
  }

  private String unit() {
    return distribution == Distribution.RKE2 ? "rke2-server" : "k3s";
  }

  private String configFile() {
    return "/etc/rancher/" + distribution.id() + "/config.yaml";
  }
}

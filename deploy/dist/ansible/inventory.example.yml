---
# roles/joingate/defaults/main.yml explains every variable.
all:
  vars:
    joingate_distribution: rke2
    joingate_package: /root/joingate_0.1.0_amd64.deb
  children:
    joingate_servers:
      hosts:
        m1: {ansible_host: 192.0.2.1}
        m2: {ansible_host: 192.0.2.2}
        m3: {ansible_host: 192.0.2.3}
    joingate_balancers:
      hosts:
        lb1: {ansible_host: 192.0.2.101}
        lb2: {ansible_host: 192.0.2.102}
      vars:
        joingate_fixed_address: 192.0.2.100/24
        joingate_settings: |
          pools.https { bind = "0.0.0.0:443", server-port = 30443, servers = ["192.0.2.31", "192.0.2.32"] }
    # Only on kubeadm and Kubespray, and only for node-local pods.
    joingate_workers:
      hosts: {}

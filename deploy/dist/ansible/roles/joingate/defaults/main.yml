---
# Required: rke2, k3s, kubeadm or kubespray.
joingate_distribution: ""

# The deb or the rpm, on the machine that runs Ansible. Empty if the hosts have it already.
joingate_package: ""

# A host's address, as the others reach it, is its joingate_address, else its ansible_host, else its name.
# The hosts of a pair need IP addresses.

# Further lines for the balancer's, the sidecar's and the node-local pod's configuration. Paths must be absolute.
joingate_settings: ""
joingate_sidecar_settings: ""
joingate_node_local_settings: ""

# Whether each server is drained when its machine shuts down.
joingate_drain_at_shutdown: true

# For a pair: the address that keepalived moves, with its prefix length, as in 192.0.2.100/24.
# The role then owns /etc/keepalived/keepalived.conf, and keeps a copy of the one that it replaces.
joingate_fixed_address: ""
joingate_interface: "{{ ansible_facts.default_ipv4.interface | default('') }}"
# No other VRRP group on that network may have this number, another cluster's neither.
joingate_router_id: 64

# For one of several clusters on the same balancers: its name. It then listens on its fixed address alone,
# and needs a router id and an admin port of its own.
joingate_cluster: ""
# Where a balancer or a node-local pod shows its status and metrics.
joingate_admin_bind: 127.0.0.1:9350

# For node-local pods, one of these: the image's tar on the machine that runs Ansible, or its name in a registry.
joingate_image_file: ""
joingate_image_name: ""
# Whether the pod takes the place of Kubespray's nginx.
joingate_replace_nginx: false

# For roll.yml, one or both of these: a shell command to run on each server, and whether to reboot it then.
joingate_roll_command: ""
joingate_roll_reboot: false
# How long a drained server keeps its open connections.
joingate_roll_drain_timeout: 10s
# So many servers must pass before one is taken out. With split roles, give the number that run an apiserver.
joingate_roll_needs: "{{ groups.joingate_servers | length }}"

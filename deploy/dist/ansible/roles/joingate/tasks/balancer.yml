---
- name: Check what a pair needs
  ansible.builtin.assert:
    that:
      - joingate_interface | length > 0
      - "'/' in joingate_fixed_address"
      - joingate_peer_addresses | reject('match', '^([0-9.]+|[0-9a-fA-F:]*:[0-9a-fA-F:]*)$') | list | length == 0
    fail_msg: >-
      A pair needs joingate_fixed_address with its prefix length, as in 192.0.2.100/24, joingate_interface where
      the host has no default route, and an IP address for each balancer in joingate_address or ansible_host.
    quiet: true
  when: joingate_fixed_address | length > 0

- name: See that no cluster without a name is in the way
  ansible.builtin.stat:
    path: /etc/keepalived/joingate.d/joingate.conf
  register: joingate_unnamed

- name: Refuse to run beside it
  ansible.builtin.assert:
    that: not (joingate_cluster and joingate_unnamed.stat.exists)
    fail_msg: >-
      This host runs a cluster with no joingate_cluster, which holds the ports on every address. Run
      `systemctl disable --now joingate; rm /etc/keepalived/joingate.d/joingate.conf` here, and give that one a name too.
    quiet: true

- name: Run the balancer
  ansible.builtin.import_tasks: daemon.yml

- name: Share the fixed address
  ansible.builtin.include_tasks: keepalived.yml
  when: joingate_fixed_address | length > 0

---
# Sets up or upgrades joingate on every host of the inventory. See inventory.example.yml.
- name: Set up the sidecars, one at a time
  hosts: joingate_servers
  become: "{{ ansible_user | default('') != 'root' }}"
  serial: 1
  any_errors_fatal: true
  roles:
    - role: joingate
      joingate_part: sidecar

- name: Set up the balancers, one at a time
  hosts: joingate_balancers
  become: "{{ ansible_user | default('') != 'root' }}"
  serial: 1
  any_errors_fatal: true
  roles:
    - role: joingate
      joingate_part: balancer

- name: Set up the node-local pods, a few at a time
  hosts: joingate_workers
  become: "{{ ansible_user | default('') != 'root' }}"
  serial: [1, 20%]
  any_errors_fatal: true
  roles:
    - role: joingate
      joingate_part: node_local

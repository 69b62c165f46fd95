---
- name: Check that there is work to do
  ansible.builtin.assert:
    that: joingate_roll_command | length > 0 or joingate_roll_reboot | bool
    fail_msg: Give joingate_roll_command, or joingate_roll_reboot=true.
    quiet: true

# With one server down already, taking out another would cost etcd its quorum.
- name: Wait until the servers pass
  ansible.builtin.command: joingate wait --count {{ joingate_roll_needs }} --timeout 1m
  changed_when: false

- name: Drain the server on every balancer
  ansible.builtin.command: joingate drain --wait --timeout {{ joingate_roll_drain_timeout | quote }}
  changed_when: true

- name: Run the command # noqa: command-instead-of-shell
  ansible.builtin.shell: "{{ joingate_roll_command }}"
  when: joingate_roll_command | length > 0
  changed_when: true

- name: Reboot, and wait for the sidecar
  ansible.builtin.reboot:
    test_command: systemctl is-active joingate-sidecar
  when: joingate_roll_reboot | bool

- name: Undrain it, and wait until every balancer has admitted it
  ansible.builtin.command: joingate undrain --wait
  changed_when: true

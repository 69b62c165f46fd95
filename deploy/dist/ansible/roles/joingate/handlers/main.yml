---
# What a reload refuses, a hand-over applies. Neither closes a connection.
- name: Apply the configuration
  ansible.builtin.shell: |
    if systemctl --quiet is-active {{ joingate_daemon.unit | quote }}; then
      joingate reload {{ joingate_daemon.option }} || joingate upgrade {{ joingate_daemon.option }}
    fi
  changed_when: true

- name: Reload systemd
  ansible.builtin.systemd:
    daemon_reload: true

- name: Reload keepalived
  ansible.builtin.systemd:
    name: keepalived
    state: reloaded

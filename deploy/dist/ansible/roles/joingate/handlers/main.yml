---
- name: Reload systemd
  ansible.builtin.systemd:
    daemon_reload: true

- name: Reload keepalived
  ansible.builtin.systemd:
    name: keepalived
    state: reloaded

---
- name: Install keepalived
  ansible.builtin.package:
    name: [keepalived, curl]
    state: present

- name: Create the folder for each cluster's address
  ansible.builtin.file:
    path: /etc/keepalived/joingate.d
    state: directory
    mode: "0755"

- name: Write this cluster's address, if keepalived accepts it
  ansible.builtin.template:
    src: address.conf.j2
    dest: /etc/keepalived/joingate.d/{{ joingate_name }}.conf
    mode: "0644"
    # The main file's global_defs must come before it.
    validate: sh -c {{ joingate_keepalived_check | quote }} %s {{ lookup('ansible.builtin.file', 'global_defs.conf') | quote }}
  notify: Reload keepalived

- name: Write keepalived's main file
  ansible.builtin.template:
    src: keepalived.conf.j2
    dest: /etc/keepalived/keepalived.conf
    mode: "0644"
    backup: true
    validate: sh -c {{ joingate_keepalived_check | quote }} %s
  notify: Reload keepalived

- name: Start keepalived
  ansible.builtin.systemd:
    name: keepalived
    enabled: true
    state: started

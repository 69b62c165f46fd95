---
# The package's own scripts hand every running daemon over to the new version.
- name: Copy the package
  ansible.builtin.copy:
    src: "{{ joingate_package }}"
    dest: /var/cache/joingate.{{ 'deb' if ansible_facts.pkg_mgr == 'apt' else 'rpm' }}
    mode: "0644"

- name: Install the deb
  ansible.builtin.apt:
    deb: /var/cache/joingate.deb
  when: ansible_facts.pkg_mgr == 'apt'

- name: Install the rpm
  ansible.builtin.package:
    name: /var/cache/joingate.rpm
    disable_gpg_check: true
    state: present
  when: ansible_facts.pkg_mgr != 'apt'

---
- name: Check the inventory
  ansible.builtin.assert:
    that:
      - joingate_distribution | length > 0
      - joingate_server_addresses | length > 0
    fail_msg: Set joingate_distribution, and list the servers in the group joingate_servers.
    quiet: true

- name: Install the package
  ansible.builtin.include_tasks: package.yml
  when: joingate_package | length > 0

- name: Set up this host's part
  ansible.builtin.include_tasks: "{{ joingate_part }}.yml"

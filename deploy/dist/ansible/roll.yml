---
# Does some work on each server in turn, while it is drained on every balancer:
#   ansible-playbook -i inventory.yml roll.yml -e '{"joingate_roll_command": "systemctl restart rke2-server"}'
#   ansible-playbook -i inventory.yml roll.yml -e joingate_roll_reboot=true
# It stops at the first failure, and leaves that server drained.
- name: Roll the servers
  hosts: joingate_servers
  become: "{{ ansible_user | default('') != 'root' }}"
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  tasks:
    - name: Drain, work and undrain
      ansible.builtin.import_role:
        name: joingate
        tasks_from: roll

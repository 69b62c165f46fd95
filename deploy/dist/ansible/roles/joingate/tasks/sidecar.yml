---
- name: Run the sidecar
  ansible.builtin.import_tasks: daemon.yml

- name: Drain the server when it shuts down
  when: joingate_drain_at_shutdown | bool
  block:
    - name: Create the folder for the containers' drop-in
      ansible.builtin.file:
        path: /etc/systemd/system/cri-containerd-.scope.d
        state: directory
        mode: "0755"

    - name: Keep the containers running until the drain is over
      ansible.builtin.copy:
        src: /usr/share/joingate/recipes/systemd/before-drain.conf
        dest: /etc/systemd/system/cri-containerd-.scope.d/before-drain.conf
        remote_src: true
        mode: "0644"
      notify: Reload systemd

- name: Turn the drain at shutdown on or off
  ansible.builtin.systemd:
    name: joingate-drain
    enabled: "{{ joingate_drain_at_shutdown | bool }}"
    state: "{{ 'started' if joingate_drain_at_shutdown | bool else 'stopped' }}"

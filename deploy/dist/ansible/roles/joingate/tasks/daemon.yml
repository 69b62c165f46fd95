---
- name: Write the configuration, if joingate accepts it
  ansible.builtin.template:
    src: "{{ joingate_part }}.conf.j2"
    dest: "{{ joingate_daemon.file }}"
    mode: "0644"
    backup: true
    validate: "{{ joingate_daemon.validate }}"
  notify: Apply the configuration

- name: Apply it before anything is started
  ansible.builtin.meta: flush_handlers

- name: Start the daemon
  ansible.builtin.systemd:
    name: "{{ joingate_daemon.unit }}"
    enabled: true
    state: started

# A hand-over that fails does not fail the package's installation. It must fail this run.
- name: See that the installed version is the one that runs
  ansible.builtin.shell: |
    installed=$(joingate --version)
    case $(joingate status --json {{ joingate_daemon.option }}) in
      *"\"version\": \"${installed##* }\""*) ;;
      *) joingate upgrade {{ joingate_daemon.option }} ;;
    esac
  register: joingate_upgrade
  changed_when: joingate_upgrade.stdout | length > 0

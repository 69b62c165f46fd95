---
- name: Write the configuration, if joingate accepts it
  ansible.builtin.template:
    src: "{{ joingate_part }}.conf.j2"
    dest: "{{ joingate_daemon.file }}"
    mode: "0644"
    backup: true
    validate: "{{ joingate_daemon.validate }}"
  register: joingate_file

# Not a handler, since a file that the running daemon refuses must not stay: it would fail the next start.
- name: Have the running daemon take it
  when: joingate_file is changed # noqa: no-handler
  block:
    - name: Reload, or hand over if a reload will not do
      ansible.builtin.shell: |
        if systemctl --quiet is-active {{ joingate_daemon.unit | quote }}; then
          joingate reload {{ joingate_daemon.option }} || joingate upgrade {{ joingate_daemon.option }}
        fi
      register: joingate_applied
      changed_when: true
  rescue:
    - name: Put the old file back
      ansible.builtin.copy:
        src: "{{ joingate_file.backup_file }}"
        dest: "{{ joingate_daemon.file }}"
        remote_src: true
        mode: "0644"
      when: joingate_file.backup_file is defined

    - name: Stop here
      ansible.builtin.fail:
        msg: "{{ joingate_applied.stderr }}"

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

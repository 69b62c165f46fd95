---
joingate_addresses: >-
  {%- set found = {} -%}
  {%- for name in groups.joingate_servers | default([]) + groups.joingate_balancers | default([]) -%}
  {%- set _ = found.update({name: hostvars[name].joingate_address | default(hostvars[name].ansible_host) | default(name)}) -%}
  {%- endfor -%}
  {{ found }}
joingate_server_addresses: "{{ groups.joingate_servers | default([]) | map('extract', joingate_addresses) | list }}"
joingate_peer_addresses: >-
  {{ groups.joingate_balancers | default([]) | difference([inventory_hostname]) | sort | map('extract', joingate_addresses) | list }}
joingate_fixed_ip: "{{ joingate_fixed_address.split('/')[0] }}"
joingate_fixed_host: "{{ '[' ~ joingate_fixed_ip ~ ']' if ':' in joingate_fixed_ip else joingate_fixed_ip }}"
joingate_name: "{{ joingate_cluster or 'joingate' }}"

# The daemon of each part: its unit, its file, and the option that points a command at it.
joingate_daemons:
  sidecar:
    unit: joingate-sidecar
    file: /etc/joingate/sidecar.conf
    option: --sidecar
    validate: joingate validate --sidecar --config %s
  balancer:
    unit: "{{ 'joingate@' ~ joingate_cluster if joingate_cluster else 'joingate' }}"
    file: /etc/joingate/{{ joingate_name }}.conf
    option: "{{ '--cluster ' ~ joingate_cluster if joingate_cluster else '' }}"
    validate: joingate validate --config %s
joingate_daemon: "{{ joingate_daemons[joingate_part] }}"

# Checks the file $0, after the text $1. With a track script, keepalived 2.2.7 ends its check by
# SIGTERM whatever it has found, and only its words tell.
joingate_keepalived_check: >-
  echo "$1" | cat - "$0" >"$0.whole";
  setsid --wait keepalived --config-test --use-file "$0.whole" >"$0.said" 2>&1;
  status=$?; ! grep -vx Terminated "$0.said" >&2 && [ $status -eq 0 -o $status -eq 143 ]

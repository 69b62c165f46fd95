---
joingate_addresses: >-
  {
  {% for name in groups.joingate_servers | default([]) + groups.joingate_balancers | default([]) %}
  {{ name | to_json }}: {{ hostvars[name].joingate_address | default(hostvars[name].ansible_host) | default(name) | to_json }},
  {% endfor %}
  }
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

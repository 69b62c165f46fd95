# Prometheus alert rules for joingate, scraped as job="joingate".
groups:
  - name: joingate
    rules:
      - alert: JoingateDown
        expr: 'absent(up{job="joingate"}) or up{job="joingate"} == 0'
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "joingate cannot be scraped"
          description: "See whether it is running on {{ $labels.instance }}."
      - alert: JoingateNoServer
        expr: 'joingate_usable_servers == 0'
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "No server is admitted on {{ $labels.listener }}"
          description: "`joingate status` on {{ $labels.instance }} gives the reason for each server."
      - alert: JoingatePoolHasNoServer
        expr: 'joingate_pool_usable_servers == 0'
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "Pool {{ $labels.pool }} has no server"
          description: "`joingate status` on {{ $labels.instance }} gives the reason for each server."
      - alert: JoingateLastResort
        expr: 'joingate_last_resort_servers > 0'
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "Clients of {{ $labels.listener }} go to servers that fail their checks"
          description: "`joingate status` on {{ $labels.instance }} says what fails on each."
      - alert: JoingatePortUnreachable
        expr: 'max by (instance, server, listener) (joingate_server_state{reason="port-unreachable"})'
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.server }} is healthy, but clients of {{ $labels.listener }} cannot reach it"
          description: "See that the port is open there, and that no firewall keeps {{ $labels.instance }} from it."
      - alert: JoingateShortOfCpu
        expr: 'max by (instance, server) (avg_over_time(joingate_server_state{reason="joingate-slow"}[1m]))'
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "joingate is too slow to judge {{ $labels.server }}"
          description: "Give more CPU to joingate on {{ $labels.instance }}, or to that server's sidecar."
      - alert: JoingateForeignCluster
        expr: 'max by (instance, server, reason) (joingate_server_state{reason=~"foreign-cluster|ambiguous-cluster"})'
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.server }} is in another cluster"
          description: "Wipe it and join it again or, if it is the cluster to keep, run `joingate adopt {{ $labels.server }}`."
      - alert: JoingateDivergedMember
        expr: 'max by (instance, server) (joingate_server_state{reason="etcd-diverged"})'
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The etcd on {{ $labels.server }} has other data than its peers"
          description: "Stop it, remove its member, and join the server again."
      - alert: JoingateServerOut
        expr: 'max by (instance, server) (joingate_server_state{state=~"out|late", reason!="etcd-only"})'
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.server }} has been out or late for 5 minutes"
          description: "`joingate status` on {{ $labels.instance }} says why."
      - alert: JoingateLeftDrained
        expr: 'max by (instance, server) (joingate_server_state{reason="drained"})'
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.server }} is healthy and still drained"
          description: "`joingate status` on {{ $labels.instance }} says where it was drained. Run `joingate undrain` there."
      - alert: JoingateNoFailureToSpare
        expr: 'joingate_etcd_spare_failures < 1 and joingate_etcd_voters > 1'
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "One more etcd failure would stop the cluster"
          description: "Run `joingate doctor`."
      - alert: JoingateCertificateExpiring
        expr: 'joingate_certificate_expiry_timestamp_seconds - time() < 30 * 86400'
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.certificate }} expires within 30 days"
          description: "Replace the file on {{ $labels.instance }}; no restart is needed."
      - alert: JoingateReloadRefused
        expr: 'joingate_last_reload_successful == 0'
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The configuration on disk is not the one in force"
          description: "`joingate status` on {{ $labels.instance }} has the error. A restart could fail."
      - alert: JoingateNearItsLimit
        expr: 'joingate_clients / joingate_clients_limit > 0.8'
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 80% of the connection limit is in use"
          description: "Raise limits.connections or LimitNOFILE on {{ $labels.instance }}."
      - alert: JoingateRefusingClients
        expr: 'rate(joingate_refusals_total{cause!="no-server"}[5m]) > 0'
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Clients of {{ $labels.listener }} are refused: {{ $labels.cause }}"
          description: "The log on {{ $labels.instance }} names a client."

# promtool test rules alerts.test.yml. Each alert is silent just before it is due, then fires for
# the sick series alone.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="joingate",instance="lb1"}', values: 1 1 0x10}
      - {series: 'up{job="joingate",instance="lb2"}', values: 1x12}
    alert_rule_test:
      - {alertname: JoingateDown, eval_time: 2m}
      - alertname: JoingateDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: lb1, job: joingate, severity: critical}
            exp_annotations:
              summary: "joingate cannot be scraped"
              description: "See whether it is running on lb1."
  - interval: 1m
    input_series:
      - {series: 'joingate_usable_servers{instance="lb1",listener="api"}', values: 3 0x10}
      - {series: 'joingate_usable_servers{instance="lb1",listener="registration"}', values: 1x11}
    alert_rule_test:
      - {alertname: JoingateNoServer, eval_time: 1m}
      - alertname: JoingateNoServer
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: lb1, listener: api, severity: critical}
            exp_annotations:
              summary: "No server is admitted on api"
              description: "`joingate status` on lb1 gives the reason for each server."
  - interval: 1m
    input_series:
      - {series: 'joingate_server_state{instance="lb1",listener="api",server="m3",state="out",reason="foreign-cluster"}', values: 1x10}
      - {series: 'joingate_server_state{instance="lb1",listener="registration",server="m3",state="out",reason="foreign-cluster"}', values: 1x10}
      - {series: 'joingate_server_state{instance="lb1",listener="api",server="m2",state="out",reason="etcd-learner"}', values: 1x10}
    alert_rule_test:
      - {alertname: JoingateForeignCluster, eval_time: 0m}
      - alertname: JoingateForeignCluster
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: lb1, server: m3, reason: foreign-cluster, severity: critical}
            exp_annotations:
              summary: "m3 is in another cluster"
              description: "Wipe it and join it again or, if it is the cluster to keep, run `joingate adopt m3`."
  - interval: 1m
    input_series:
      - {series: 'joingate_server_state{instance="lb1",listener="api",server="m3",state="out",reason="etcd-no-quorum"}', values: 1x10}
      - {series: 'joingate_server_state{instance="lb1",listener="api",server="m2",state="out",reason="etcd-only"}', values: 1x10}
      - {series: 'joingate_server_state{instance="lb1",listener="api",server="m1",state="admitted",reason="ready"}', values: 1x10}
    alert_rule_test:
      - {alertname: JoingateServerOut, eval_time: 4m}
      - alertname: JoingateServerOut
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: lb1, server: m3, severity: warning}
            exp_annotations:
              summary: "m3 has been out or late for 5 minutes"
              description: "`joingate status` on lb1 says why."
  - interval: 1m
    input_series:
      - {series: 'joingate_server_state{instance="lb1",listener="api",server="m3",state="draining",reason="drained"}', values: 1x130}
      - {series: 'joingate_server_state{instance="lb1",listener="api",server="m2",state="draining",reason="apiserver-unreachable"}', values: 1x130}
    alert_rule_test:
      - {alertname: JoingateLeftDrained, eval_time: 119m}
      - alertname: JoingateLeftDrained
        eval_time: 120m
        exp_alerts:
          - exp_labels: {instance: lb1, server: m3, severity: warning}
            exp_annotations:
              summary: "m3 is healthy and still drained"
              description: "`joingate status` on lb1 says where it was drained. Run `joingate undrain` there."
  - interval: 1m
    input_series:
      - {series: 'joingate_etcd_spare_failures{instance="lb1"}', values: 0x10}
      - {series: 'joingate_etcd_voters{instance="lb1"}', values: 3x10}
      - {series: 'joingate_etcd_spare_failures{instance="lone"}', values: 0x10}
      - {series: 'joingate_etcd_voters{instance="lone"}', values: 1x10}
    alert_rule_test:
      - {alertname: JoingateNoFailureToSpare, eval_time: 4m}
      - alertname: JoingateNoFailureToSpare
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: lb1, severity: warning}
            exp_annotations:
              summary: "One more etcd failure would stop the cluster"
              description: "Run `joingate doctor`."
  - interval: 1m
    input_series:
      - {series: 'joingate_certificate_expiry_timestamp_seconds{instance="lb1",certificate="etcd client certificate"}', values: 2500000x20}
      - {series: 'joingate_certificate_expiry_timestamp_seconds{instance="lb1",certificate="etcd CA"}', values: 2700000x20}
    alert_rule_test:
      - {alertname: JoingateCertificateExpiring, eval_time: 9m}
      - alertname: JoingateCertificateExpiring
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: lb1, certificate: etcd client certificate, severity: warning}
            exp_annotations:
              summary: "The etcd client certificate expires within 30 days"
              description: "Replace the file on lb1; no restart is needed."
  - interval: 1m
    input_series:
      - {series: 'joingate_last_reload_successful{instance="lb1"}', values: 1 0x10}
    alert_rule_test:
      - {alertname: JoingateReloadRefused, eval_time: 5m}
      - alertname: JoingateReloadRefused
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: lb1, severity: warning}
            exp_annotations:
              summary: "The configuration on disk is not the one in force"
              description: "`joingate status` on lb1 has the error. A restart could fail."
  - interval: 1m
    input_series:
      - {series: 'joingate_clients{instance="lb1"}', values: 80 81x10}
      - {series: 'joingate_clients_limit{instance="lb1"}', values: 100x11}
    alert_rule_test:
      - {alertname: JoingateNearItsLimit, eval_time: 5m}
      - alertname: JoingateNearItsLimit
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: lb1, severity: warning}
            exp_annotations:
              summary: "Over 80% of the connection limit is in use"
              description: "Raise limits.connections or LimitNOFILE on lb1."
  - interval: 1m
    input_series:
      - {series: 'joingate_refusals_total{instance="lb1",listener="api",cause="source-limit"}', values: 0+5x20}
      - {series: 'joingate_refusals_total{instance="lb1",listener="api",cause="no-server"}', values: 0+5x20}
    alert_rule_test:
      - {alertname: JoingateRefusingClients, eval_time: 10m}
      - alertname: JoingateRefusingClients
        eval_time: 11m
        exp_alerts:
          - exp_labels: {instance: lb1, listener: api, cause: source-limit, severity: warning}
            exp_annotations:
              summary: "Clients of api are refused: source-limit"
              description: "The log on lb1 names a client."
  - interval: 1m
    input_series:
      - {series: 'joingate_last_resort_servers{instance="lb1",listener="api"}', values: 0 3x10}
      - {series: 'joingate_last_resort_servers{instance="lb1",listener="registration"}', values: 0x11}
    alert_rule_test:
      - {alertname: JoingateLastResort, eval_time: 1m}
      - alertname: JoingateLastResort
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: lb1, listener: api, severity: critical}
            exp_annotations:
              summary: "Clients of api go to servers that fail their checks"
              description: "`joingate status` on lb1 says what fails on each."
  - interval: 1m
    input_series:
      - {series: 'joingate_server_state{instance="lb1",listener="api",server="m3",state="out",reason="port-unreachable"}', values: 1x10}
      - {series: 'joingate_server_state{instance="lb1",listener="api",server="m2",state="late",reason="joingate-slow"}', values: 1x10}
    alert_rule_test:
      - {alertname: JoingatePortUnreachable, eval_time: 1m}
      - alertname: JoingatePortUnreachable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: lb1, listener: api, server: m3, severity: warning}
            exp_annotations:
              summary: "m3 is healthy, but clients of api cannot reach it"
              description: "See that the port is open there, and that no firewall keeps lb1 from it."
      - {alertname: JoingateShortOfCpu, eval_time: 4m}
      - alertname: JoingateShortOfCpu
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: lb1, server: m2, severity: warning}
            exp_annotations:
              summary: "joingate is too slow to judge m2"
              description: "Give more CPU to joingate on lb1, or to that server's sidecar."
  - interval: 1m
    input_series:
      - {series: 'joingate_server_state{instance="lb1",listener="api",server="m3",state="out",reason="etcd-diverged"}', values: 1x10}
      - {series: 'joingate_server_state{instance="lb1",listener="api",server="m2",state="out",reason="etcd-learner"}', values: 1x10}
    alert_rule_test:
      - {alertname: JoingateDivergedMember, eval_time: 0m}
      - alertname: JoingateDivergedMember
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: lb1, server: m3, severity: critical}
            exp_annotations:
              summary: "The etcd on m3 has other data than its peers"
              description: "Stop it, remove its member, and join the server again."
  - interval: 1m
    input_series:
      - {series: 'joingate_pool_usable_servers{instance="lb1",pool="https"}', values: 2 0x10}
      - {series: 'joingate_pool_usable_servers{instance="lb1",pool="http"}', values: 1x11}
    alert_rule_test:
      - {alertname: JoingatePoolHasNoServer, eval_time: 1m}
      - alertname: JoingatePoolHasNoServer
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: lb1, pool: https, severity: critical}
            exp_annotations:
              summary: "Pool https has no server"
              description: "`joingate status` on lb1 gives the reason for each server."

# shellcheck shell=bash disable=SC2154 # start_plane sets the server's variables.
# The deb, under systemd.
# shellcheck source=deploy/e2e/rehearsal/common.sh
source deploy/e2e/rehearsal/common.sh
# shellcheck source=deploy/e2e/rehearsal/container.sh
source deploy/e2e/rehearsal/container.sh
# shellcheck source=deploy/e2e/rehearsal/redirect-unit.sh
source deploy/e2e/rehearsal/redirect-unit.sh
# shellcheck source=deploy/e2e/rehearsal/upgrade.sh
source deploy/e2e/rehearsal/upgrade.sh

config=$root/etc/joingate/joingate.conf

# The container shares this network, so its rules are cleared as a machine's would be.
power_cycle() {
  inside journalctl --unit 'joingate*' >"$LOGS/journal-first-boot.log"
  kill "$nspawn"
  wait "$nspawn"
  nft flush ruleset
  boot
  within 60 booted
}

installs() {
  install_deb
  not inside sh -c 'command -v java'
  inside joingate --version
}

starts_without_credentials() {
  {
    echo "distribution = rke2"
    echo "servers = [\"$server\", { address = \"192.0.2.99\", name = absent }]"
    echo "credentials.dir = /etc/joingate/credentials"
    server_ports rke2
  } >"$config"
  local began
  began=$(millis)
  inside systemctl enable --now joingate
  figures "$(($(millis) - began)) ms"
  is joingate ActiveState '^active$'
  is joingate StatusText 'does not exist'
}

serves() {
  inside joingate credentials --out /etc/joingate/credentials
  inside chown -R joingate: /etc/joingate/credentials
  within 30 api client "$host:6443"
  within 10 ask client "$host:9345" /cacerts
  within 10 is joingate StatusText '^api: 1 of 2 admitted, absent'
}

is_confined() {
  local status
  status=$(inside cat "/proc/$(property joingate MainPID)/status")
  grep -P "^Uid:\t$(inside id -u joingate)\t" <<<"$status"
  grep -P '^CapBnd:\t0+400$' <<<"$status"
  grep -P '^Seccomp:\t2$' <<<"$status"
  figures "exposure $(inside systemd-analyze security joingate | grep -oP 'level for \S+ \K[0-9.]+')"
  inside systemd-analyze security --threshold=20 joingate >/dev/null
}

takes_renewed_credentials() {
  local before
  before=$(logged joingate 'Took new etcd' | wc -l)
  renew "$root"/etc/joingate/credentials/etcd-client.{crt,key}
  # shellcheck disable=SC2317 # Called by within.
  took_more() { (($(logged joingate 'Took new etcd' | wc -l) > before)); }
  within 10 took_more
  within 10 api client "$host:6443"
}

reloads() {
  echo "listeners.more { bind = \"0.0.0.0:7443\", server-port = $api_port }" >>"$config"
  inside systemctl reload joingate
  logged joingate 'reloaded the configuration \(by command'
  within 10 api client "$host:7443"
}

reports_a_bad_file() {
  local pid
  pid=$(property joingate MainPID)
  echo 'drain-timout = 1s' >>"$config"
  not inside systemctl reload joingate
  logged joingate 'drain-timout'
  within 5 is joingate StatusText 'was refused'
  api client "$host:6443"
  sed -i '/drain-timout/d' "$config"
  inside systemctl reload joingate
  is joingate MainPID "^$pid$"
}

stops() {
  inside systemctl stop "$@"
  is "$1" ActiveState '^inactive$'
  is "$1" Result '^success$'
  is "$1" ExecMainStatus '^0$'
}

takes_sockets() {
  inside systemctl enable --now joingate-api.socket joingate-registration.socket
  api client "$host:6443"
  ask client "$host:9345" /cacerts
  inside systemctl reload joingate
  api client "$host:6443"
  is joingate ActiveState '^active$'
}

restarts() {
  local pid
  for _ in 1 2 3; do
    pid=$(property joingate MainPID)
    inside systemctl restart joingate
    not is joingate MainPID "^$pid$"
    sleep 2
  done
}

watchdog() {
  local began pid
  pid=$(property joingate MainPID)
  sleep 12
  is joingate MainPID "^$pid$"
  inside systemctl kill --kill-whom=main --signal=STOP joingate
  began=$(millis)
  within 30 logged joingate 'Watchdog timeout'
  within 30 api client "$host:6443"
  figures "serving again after $(($(millis) - began)) ms"
  not is joingate MainPID "^$pid$"
}

upgrades() {
  local pid
  inside joingate drain absent
  cp "$config" "$work/config"
  pid=$(property joingate MainPID)
  under_watch install_newer
  not is joingate MainPID "^$pid$"
  within 5 not inside test -e "/proc/$pid"
  cmp "$config" "$work/config"
  not logged "$unit" Stopp
  is_redirected
  page here 127.0.0.1:9350/v1/status | jq -e '.servers[] | select(.name == "absent").listeners.api.state == "draining"'
}

sidecar_answers() {
  { echo "servers = [\"$server\"]"; server_ports rke2; } >"$root/etc/joingate/sidecar.conf"
  not inside runuser -u joingate -- ls /var/lib/rancher/rke2
  inside systemctl enable --now joingate-sidecar
  within 30 page client "$host:9351/check/registration"
  inside systemctl reload joingate-sidecar
  logged joingate-sidecar 'reloaded the configuration'
  test -S "$root/var/lib/joingate-sidecar/joingate.sock"
  renew "$root${etcd_cert#"$server_root"}" "$root${etcd_key#"$server_root"}"
  within 10 logged joingate-sidecar 'Took new etcd'
  figures "exposure $(inside systemd-analyze security joingate-sidecar | grep -oP 'level for \S+ \K[0-9.]+')"
}

stops_everything() {
  local pid
  inside joingate upgrade
  pid=$(property joingate MainPID)
  stops joingate-sidecar
  stops joingate joingate-api.socket joingate-registration.socket
  # systemd would have killed a main process that was not its child.
  inside journalctl --quiet "_PID=$pid" --grep 'stopping; of'
  not logged joingate 'not our child'
  not api client "$host:6443"
  inside systemctl list-units --failed --no-legend 'joingate*' | not grep .
}

boot
start_plane rke2
within 60 booted
install_server_files "$root"

check "the deb installs on a host with no Java" installs
check "it starts with no credentials, and says so" starts_without_credentials
check "it serves both ports once they are there" serves
check "it runs unprivileged" is_confined
check "it takes a renewed certificate" takes_renewed_credentials
check "a reload adds a listener" reloads
check "a reload of a bad file fails, and it serves on" reports_a_bad_file
check "an upgrade that cannot start fails, says why, and costs nothing" upgrade_fails
check "an upgrade changes a setting that a reload cannot" upgrade_changes_checks
check "a take-over from outside the unit, or by another user, is refused" strangers_are_refused
check "a restart with 50 idle watches refuses clients for under 3 s" restart_is_brief
check "a stop is a success" stops joingate
check "a client starts it through the sockets, which outlast a reload" takes_sockets
check "three restarts under traffic refuse nobody" under_traffic restarts
check "the redirect refuses a name, starts, and takes other ports" redirect_starts
check "the sidecar reads root's keys in place, and renewed ones" sidecar_answers
check "kubectl's watch sees every event through an upgrade of the deb, which keeps state and the redirect" upgrades
check "the successor is as confined, and has the unit's sockets" successor_is_in_the_unit
check "the sidecar was upgraded too, and still reads root's keys" sidecar_was_upgraded
check "the watchdog spares the successor while well, and restarts it when frozen" watchdog
power_cycle
check "the redirect is back after a reboot" redirect_is_back
check "the redirect returns after the nftables service has deleted it" redirect_outlasts_the_firewall
check "everything stops cleanly" stops_everything
check "removing the deb leaves no rule and no enabled unit" removal_leaves_nothing
inside journalctl --unit 'joingate*' >"$LOGS/journal.log"

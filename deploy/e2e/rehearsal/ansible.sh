# shellcheck shell=bash disable=SC2154 # start_plane sets the servers' variables.
# The deb's playbooks, over SSH, on two servers, a pair and a worker. The servers' etcd and
# apiserver run outside their containers, on loopback addresses of the sandbox.
# shellcheck source=deploy/e2e/rehearsal/common.sh
source deploy/e2e/rehearsal/common.sh
# shellcheck source=deploy/e2e/rehearsal/machines.sh
source deploy/e2e/rehearsal/machines.sh

machines=(m1 m2 lb1 lb2 w1)
playbooks=$work/installed/usr/share/joingate/ansible
export HOME=$work/home LC_ALL=C.UTF-8 ANSIBLE_HOST_KEY_CHECKING=false ANSIBLE_PIPELINING=true ANSIBLE_NOCOLOR=true

# prepare NAME SSH-ADDRESS
prepare() {
  create_machine "$1"
  install -D -m 600 "$work/key.pub" "$work/$1/root/.ssh/authorized_keys"
  echo "ListenAddress $2" >"$work/$1/etc/ssh/sshd_config.d/listen.conf"
}

# After the boot, since systemd sets loopback up afresh.
route_to_servers() {
  on "$1" ip address del 127.0.0.1/8 dev lo
  on "$1" ip address add 127.0.0.1/32 dev lo
  on "$1" tee /proc/sys/net/ipv4/conf/all/route_localnet <<<1
  on "$1" ip route add "$server" via "$host"
  on "$1" ip route add "$second" via "$host"
}

# In kubelet's place: once the manifest is there, a balancer that is ready a moment later.
start_kubelet() {
  cat >"$work/w1/root/kubelet" <<'END'
until [ -e /etc/kubernetes/manifests/joingate-local.yaml ]; do sleep 0.5; done
echo 'distribution = kubeadm, servers = ["192.0.2.9"], evidence = sidecar, probes.timeout = 1s' >/root/pod.conf
exec joingate run --config /root/pod.conf
END
  at w1 systemd-run --unit kubelet sh /root/kubelet
}

write_inventory() {
  cat >"$work/inventory.yml" <<END
all:
  vars:
    ansible_user: root
    ansible_ssh_private_key_file: $work/key
    ansible_ssh_common_args: -o UserKnownHostsFile=/dev/null
    ansible_python_interpreter: /usr/bin/python3
    joingate_distribution: kubeadm
    joingate_package: $(echo "$target"/joingate_*.deb)
    ports: "$(server_ports kubeadm | paste -sd,)"
  children:
    joingate_servers:
      hosts:
        m1: {ansible_host: $server, ansible_port: 2201}
        m2: {ansible_host: $second, ansible_port: 2202}
      vars:
        joingate_sidecar_settings: |
          {{ ports }}
          checks.bind = "{{ ansible_host }}:9351", admin.bind = "{{ ansible_host }}:9352"
    joingate_balancers:
      hosts:
        lb1: {ansible_host: 192.0.2.101}
        lb2: {ansible_host: 192.0.2.102}
      vars:
        joingate_fixed_address: 192.0.2.100/24
        joingate_admin_bind: 0.0.0.0:9350
        joingate_settings: "{{ ports }}\\n{{ more | default('') }}"
    joingate_workers:
      hosts:
        w1: {ansible_host: 192.0.2.31}
      vars:
        joingate_image_name: registry.example.net/joingate:1
END
}

# play PLAYBOOK [OPTION...]
play() {
  local status=0
  ansible-playbook --inventory "$work/inventory.yml" "$playbooks/$1" "${@:2}" >"$work/played" 2>&1 || status=$?
  cat "$work/played"
  return "$status"
}

main_pid() { at "$1" systemctl show --value --property MainPID "$2"; }

is_linted() {
  (cd "$playbooks" && ansible-lint --offline --nocolor --strict site.yml roll.yml roles/joingate)
  ansible-inventory --inventory "$playbooks/inventory.example.yml" --host lb1 | grep 192.0.2.100
}

sets_up() {
  local name
  play site.yml
  within 30 api client 192.0.2.100:6443
  within 10 has_one_holder 192.0.2.100
  for name in lb1 lb2; do
    within 20 at "$name" sh -c 'joingate status | grep "Admitted: 2 on api"'
  done
  at m2 systemctl is-enabled joingate-sidecar joingate-drain
  page w1 127.0.0.1:9350/readyz
  grep 'registry.example.net/joingate:1' "$work/w1/etc/kubernetes/manifests/joingate-local.yaml"
}

changes_nothing() {
  play site.yml
  [[ $(grep -c 'changed=0 .*failed=0' "$work/played") == "${#machines[@]}" ]]
}

refuses_a_bad_file() {
  cp "$work/lb1/etc/joingate/joingate.conf" "$work/before"
  not play site.yml --limit joingate_balancers --extra-vars '{"more": "drain-timout = 1s"}'
  grep 'Did you mean drain-timeout' "$work/played"
  cmp "$work/before" "$work/lb1/etc/joingate/joingate.conf"
  cmp "$work/before" "$work/lb2/etc/joingate/joingate.conf"
}

takes_back_a_file_that_cannot_run() {
  not play site.yml --limit joingate_balancers --extra-vars \
    '{"more": "pools.ssh { bind = \"0.0.0.0:22\", server-port = 22, servers = [w1] }"}'
  grep 'port 22 is already in use' "$work/played"
  cmp "$work/before" "$work/lb1/etc/joingate/joingate.conf"
  cmp "$work/before" "$work/lb2/etc/joingate/joingate.conf"
  api client 192.0.2.100:6443
}

upgrades() {
  local holder pid watch
  dpkg-deb --raw-extract "$target"/joingate_*.deb "$work/newer"
  sed -i 's/^Version: .*/&+1/' "$work/newer/DEBIAN/control"
  dpkg-deb -Znone --build "$work/newer" "$work/newer.deb"
  holder=$(holders 192.0.2.100)
  pid=$(main_pid "$holder" joingate)
  ask client 192.0.2.100:6443 '/api/v1/namespaces?watch=1&resourceVersion=0' --no-buffer --max-time 300 \
    --cert "$admin_cert" --key "$admin_key" >"$work/watch" &
  watch=$!
  within 10 grep -q ADDED "$work/watch"
  play site.yml --limit "$holder" --extra-vars "{\"joingate_package\": \"$work/newer.deb\", \"more\": \"checks.bind = \\\"0.0.0.0:9360\\\"\"}"
  [[ $(main_pid "$holder" joingate) != "$pid" && $(holders 192.0.2.100) == "$holder" ]]
  page "$holder" "127.0.0.1:9360/check/api/$server"
  # It is still there to be ended.
  pkill --parent "$watch"
}

rolls() {
  # shellcheck disable=SC2016 # For the server's shell.
  play roll.yml --extra-vars '{"joingate_roll_command": "for lb in 101 102; do curl -sf 192.0.2.$lb:9350/v1/status; done >/root/seen", "joingate_roll_drain_timeout": "1s"}'
  jq -es "length == 2 and all(.servers[] | select(.address == \"$server\").drainedBy == [\"server\"])" "$work/m1/root/seen"
  jq -es "length == 2 and all(.servers[] | select(.address == \"$server\").listeners.api.state == \"admitted\")" "$work/m2/root/seen"
  at lb1 joingate status | grep 'Admitted: 2 on api'
}

mkdir "$HOME"
ssh-keygen -q -t ed25519 -N '' -f "$work/key"
dpkg-deb --extract "$target"/joingate_*.deb "$work/installed"
echo 1 >/proc/sys/net/ipv4/conf/all/route_localnet
start_plane kubeadm 2
prepare m1 "$server:2201"
prepare m2 "$second:2202"
install_server_files "$work/m1"
server_root=$second_root install_server_files "$work/m2"
boot_machine m1
boot_machine m2
for machine in lb1:101 lb2:102 w1:31; do
  prepare "${machine%:*}" 0.0.0.0
  boot_machine "${machine%:*}" "192.0.2.${machine#*:}"
done
await_machines "${machines[@]}"
route_to_servers lb1
route_to_servers lb2
start_kubelet
write_inventory

check "ansible-lint passes, and the example is an inventory" is_linted
check "site.yml sets up two sidecars, a pair and a node-local pod" sets_up
check "a second run changes nothing" changes_nothing
check "a file that joingate refuses is not installed" refuses_a_bad_file
check "one that the running balancer cannot take is put back" takes_back_a_file_that_cannot_run
check "roll.yml does its work on each server while that is drained on both balancers" rolls
check "a new package and a setting that needs a new process keep a watch open" upgrades
keep_journals "${machines[@]}"

# shellcheck shell=bash disable=SC2154 # start_plane sets the server's variables.
# A pair of balancer hosts under systemd: in HAProxy's place with an ingress, and then with two clusters.
# shellcheck source=deploy/e2e/rehearsal/common.sh
source deploy/e2e/rehearsal/common.sh
# shellcheck source=deploy/e2e/rehearsal/machines.sh
source deploy/e2e/rehearsal/machines.sh

# start_cluster NAME ADDRESS: one server and its sidecar, reached at the usual ports of that address.
start_cluster() {
  start_plane rke2
  cp "$work/plane" "$work/$1.plane"
  ip address add "$2/24" dev lan
  { echo "servers = [\"$server\"], state-dir = $1-sidecar, admin.bind = \"$server:9352\""; server_ports rke2; } >"$work/$1.conf"
  "$target/joingate/bin/joingate" sidecar --config "$work/$1.conf" --bind "$2:9351" \
    --data-dir "$server_root/var/lib/rancher/rke2" >"$LOGS/$1-sidecar.log" 2>&1 &
  socat "TCP-LISTEN:6443,bind=$2,fork,reuseaddr" "TCP:$server:$api_port" &
  socat "TCP-LISTEN:9345,bind=$2,fork,reuseaddr" "TCP:$server:$registration_port" &
}

# serves CLUSTER ADDRESS: only that cluster's CA and administrator get through.
serves() (
  # shellcheck source=/dev/null
  source "$work/$1.plane"
  api client "$2:6443" "${@:3}" && ask client "$2:9345" /cacerts --output /dev/null "${@:3}"
)

# Both of its ports insist on a PROXY header, and log the address in it.
start_ingress() {
  ip address add 192.0.2.31/24 dev lan
  cat >"$work/nginx.conf" <<END
daemon off; master_process off; pid $work/nginx.pid;
events {}
http {
  $(printf "%s_temp_path $work; " client_body proxy fastcgi uwsgi scgi)
  log_format client '\$server_port \$proxy_protocol_addr \$request_uri';
  access_log $LOGS/nginx-access.log client;
  server { listen 192.0.2.31:30080 proxy_protocol; listen 192.0.2.31:30443 proxy_protocol; return 200 hello; }
}
END
  nginx -e "$LOGS/nginx.log" -c "$work/nginx.conf" &
}

haproxy_serves() {
  mkdir -p "$work/lb1/etc/haproxy"
  cat >"$work/lb1/etc/haproxy/haproxy.cfg" <<'END'
defaults
    mode tcp
    timeout connect 5s
    timeout client 1h
    timeout server 1h

listen api
    bind *:6443
    server m1 192.0.2.1:6443 check

listen registration
    bind *:9345
    server m1 192.0.2.1:9345 check

frontend http
    bind *:80
    default_backend ingress-http

backend ingress-http
    option httpchk GET /healthz
    server w1 192.0.2.31:30080 check send-proxy
    server w2 192.0.2.32:30080 check send-proxy

listen ingress-https
    bind *:443
    server w1 192.0.2.31:30443 check send-proxy-v2
END
  on lb1 haproxy -D -p "$work/haproxy.pid" -f "$work/lb1/etc/haproxy/haproxy.cfg"
  within 20 serves prod 192.0.2.101
  within 20 page client 192.0.2.101:443/by-haproxy
}

takes_haproxys_place() {
  at lb1 sh -c 'joingate import --pools /etc/haproxy/haproxy.cfg >/etc/joingate/joingate.conf'
  cat "$work/lb1/etc/joingate/joingate.conf"
  kill "$(<"$work/haproxy.pid")"
  within 10 not page client 192.0.2.101:443/
  at lb1 systemctl start joingate
  within 20 serves prod 192.0.2.101
  [[ $(on lb1 ss --numeric --no-header --listening --tcp --processes | grep -Ec ':(80|443|6443|9345) .*"java"') == 4 ]]
  within 10 at lb1 sh -c 'joingate status | grep "192.0.2.32 .* out .*check-failed"'
  at lb1 joingate status
}

nginx_sees_the_client() {
  [[ $(page client 192.0.2.101:80/v1) == hello && $(page client 192.0.2.101:443/v2) == hello ]]
  grep -x '30080 192.0.2.50 /v1' "$LOGS/nginx-access.log"
  grep -x '30443 192.0.2.50 /v2' "$LOGS/nginx-access.log"
  # The HTTP check got through too, so it had a header.
  grep -x '30080 192.0.2.101 /healthz' "$LOGS/nginx-access.log"
  grep 'send-proxy = v1' "$work/lb1/etc/joingate/joingate.conf"
  grep 'send-proxy = v2' "$work/lb1/etc/joingate/joingate.conf"
}

# cluster_conf SERVER ADDRESS ADMIN-PORT
cluster_conf() {
  echo "distribution = rke2, servers = [\"$1\"], evidence = sidecar, last-resort = true, free-bind = true"
  echo "listeners { api.bind = \"$2:6443\", registration.bind = \"$2:9345\" }"
  echo "admin.bind = \"127.0.0.1:$3\""
}

runs_two_clusters() {
  local name
  at lb1 systemctl stop joingate
  for name in lb1 lb2; do
    cluster_conf 192.0.2.1 192.0.2.100 9360 >"$work/$name/etc/joingate/prod.conf"
    cluster_conf 192.0.2.11 192.0.2.110 9361 >"$work/$name/etc/joingate/test.conf"
    at "$name" systemctl enable --now joingate@prod joingate@test
    at "$name" cp /usr/share/joingate/recipes/keepalived/clusters.conf /etc/keepalived/keepalived.conf
    [[ $name == lb1 ]] || sed -i 's/^\( *192\.0\.2\.\)102$/\1101/' "$work/$name/etc/keepalived/keepalived.conf"
    at "$name" systemctl enable --now keepalived
  done
  settle
  not serves prod 192.0.2.110
  at lb1 joingate status --cluster test | grep 'Its cluster is test'
  at lb1 joingate validate --cluster prod | grep 192.0.2.100:6443
  test -e "$work/lb1/var/lib/joingate-prod/state.json" -a -e "$work/lb1/var/lib/joingate-test/state.json"
}

settle() {
  local name port
  for name in lb1 lb2; do
    for port in 9360 9361; do within 30 page "$name" "127.0.0.1:$port/readyz"; done
  done
  sleep 4
  has_one_holder 192.0.2.100
  has_one_holder 192.0.2.110
  within 10 serves prod 192.0.2.100
  within 10 serves test 192.0.2.110
}

one_address_moves() {
  local old other
  old=$(holders 192.0.2.110) other=$(holders 192.0.2.100)
  at "$old" systemctl stop joingate@test
  within 10 serves test 192.0.2.110 --connect-timeout 0.2
  at "$old" systemctl start joingate@test
  settle
  [[ $(holders 192.0.2.110) != "$old" && $(holders 192.0.2.100) == "$other" ]]
}

both_addresses_move() {
  local old began
  old=$(holders 192.0.2.100)
  [[ $(holders 192.0.2.110) == "$old" ]] || one_address_moves
  began=$(millis)
  ip link set "$old" down
  within 10 serves prod 192.0.2.100 --connect-timeout 0.2
  within 10 serves test 192.0.2.110 --connect-timeout 0.2
  figures "both served after $(($(millis) - began)) ms"
  ip link set "$old" up
  settle
  [[ $(holders 192.0.2.100) != "$old" && $(holders 192.0.2.110) != "$old" ]]
}

both_are_upgraded() {
  local holder
  holder=$(holders 192.0.2.100)
  at "$holder" dpkg --install /root/joingate.deb | tee "$work/said"
  grep 'joingate@prod.service: .* took over' "$work/said"
  grep 'joingate@test.service: .* took over' "$work/said"
  settle
  [[ $(holders 192.0.2.100) == "$holder" ]]
}

for number in 1 2; do
  create_machine "lb$number"
  cp "$target"/joingate_*.deb "$work/lb$number/root/joingate.deb"
  boot_machine "lb$number" "192.0.2.10$number"
done
start_cluster prod 192.0.2.1
start_cluster test 192.0.2.11
start_ingress
await_machines lb1 lb2
for name in lb1 lb2; do at "$name" dpkg --install /root/joingate.deb; done

check "HAProxy serves 6443, 9345, 80 and 443" haproxy_serves
check "after one import --pools joingate serves all four, and HAProxy is stopped" takes_haproxys_place
check "nginx logs the client's address, with PROXY v1 and v2" nginx_sees_the_client
check "two clusters run on the pair, each at its own address" runs_two_clusters
check "when one cluster's joingate stops, only its address moves" one_address_moves
check "when the host that holds both is unplugged, both move" both_addresses_move
check "a package upgrade hands both over, and moves no address" both_are_upgraded
keep_journals lb1 lb2

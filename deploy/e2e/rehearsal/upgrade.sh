# shellcheck shell=bash disable=SC2154 # systemd.sh and start_plane set the variables.
# Hand-overs and restarts of the units.

kube() {
  on client "$KUBECTL" --kubeconfig /dev/null --cache-dir "$work/kube" --server "https://$host:6443" \
    --tls-server-name kubernetes --certificate-authority "$server_ca" \
    --client-certificate "$admin_cert" --client-key "$admin_key" "$@"
}

install_newer() {
  dpkg-deb --raw-extract "$root/root/joingate.deb" "$work/newer"
  sed -i 's/^Version: .*/&+1/' "$work/newer/DEBIAN/control"
  dpkg-deb -Znone --build "$work/newer" "$root/root/newer.deb"
  inside dpkg --install /root/newer.deb
}

# Creates config maps, each on a new connection, and prints the name and status of each.
create_events() {
  local number
  set +x
  for number in {1..1000}; do
    [[ ! -e $work/enough ]] || break
    ask client "$host:6443" /api/v1/namespaces/default/configmaps --cert "$admin_cert" --key "$admin_key" \
      --json "{\"metadata\": {\"name\": \"event-$number\"}}" --output /dev/null \
      --write-out "configmap/event-$number %{http_code}\n" || true
    sleep 0.1
  done
}

# under_watch COMMAND...: runs it while objects are created and `kubectl get -w` looks on.
under_watch() {
  local creator watch
  rm -f "$work/enough"
  : >"$work/seen"
  kube get configmaps --watch --output name --request-timeout 150s >>"$work/seen" &
  watch=$!
  create_events >"$work/created" &
  creator=$!
  within 20 grep -q event-3 "$work/seen"
  "$@"
  sleep 2
  touch "$work/enough"
  wait "$creator"
  not grep -v ' 201$' "$work/created"
  cut -d' ' -f1 "$work/created" >"$work/expected"
  # kubectl does not reconnect, so it has every event only if its one connection lasted.
  within 10 grep -qx "$(tail -1 "$work/expected")" "$work/seen"
  diff <(sort "$work/expected") <(grep event- "$work/seen" | sort)
  pkill --parent "$watch"
  figures "$(wc -l <"$work/created") events; $(logged joingate 'moved in' | tail -1 | grep -oP '\d+ open.*')"
}

upgrade_fails() {
  local pid status=0
  pid=$(property joingate MainPID)
  cp "$config" "$work/config"
  echo "checks.bind = \"$server:$api_port\"" >>"$config"
  inside joingate upgrade 2>"$work/said" || status=$?
  cp "$work/config" "$config"
  cat "$work/said"
  ((status == 1))
  grep 'already in use' "$work/said"
  is joingate MainPID "^$pid$"
  api client "$host:6443"
}

upgrade_changes_checks() {
  local pid
  pid=$(property joingate MainPID)
  echo 'checks.bind = "0.0.0.0:9360"' >>"$config"
  not inside systemctl reload joingate
  inside joingate upgrade
  not is joingate MainPID "^$pid$"
  page client "$host:9360/check/api/$server"
  inside systemctl reload joingate
  is joingate NRestarts '^0$'
}

strangers_are_refused() {
  local pid
  pid=$(property joingate MainPID)
  not inside joingate run --take-over 2>"$work/said"
  grep 'joingate upgrade' "$work/said"
  not inside runuser -u nobody -- joingate run --take-over 2>"$work/said"
  grep 'may not use' "$work/said"
  is joingate MainPID "^$pid$"
}

restart_is_brief() {
  local began took
  : >"$work/watch"
  for _ in {1..50}; do
    ask client "$host:6443" '/api/v1/namespaces?watch=1&resourceVersion=0' --no-buffer --max-time 60 \
      --cert "$admin_cert" --key "$admin_key" >>"$work/watch" &
  done
  # shellcheck disable=SC2317 # Called by within.
  all_watch() { (($(grep -c '"name":"default"' "$work/watch") == 50)); }
  within 30 all_watch
  sleep 2
  began=$(millis)
  inside systemctl restart joingate
  # From before the stop until the ports are open again, so at least the time of the refusals.
  took=$(($(millis) - began))
  figures "at most $took ms"
  api client "$host:6443"
  ((took < 3000))
}

successor_is_in_the_unit() {
  is_confined
  is joingate NRestarts '^0$'
  is joingate StatusText '^api: 1 of 2 admitted'
  is joingate-api.socket ActiveState '^active$'
  sed -i '$a listeners.api.bind = "0.0.0.0:6444"' "$config"
  not inside joingate reload 2>"$work/said"
  sed -i '$d' "$config"
  grep "systemd holds this listener's socket" "$work/said"
}

sidecar_was_upgraded() {
  logged joingate-sidecar "process $(property joingate-sidecar MainPID), took over"
  is joingate-sidecar NRestarts '^0$'
  page client "$host:9351/check/registration"
}

# shellcheck shell=bash disable=SC2154 # common.sh sets the rest.
# Several Debian containers that run systemd, each known by a name.

# boot_machine NAME [ADDRESS]: with no address it shares the sandbox's network.
boot_machine() {
  local network=()
  if (($# > 1)); then
    add_machine "$1" "$2"
    on "$1" ip route add default via "$host"
    network=("--network-namespace-path=/run/netns/$1")
  fi
  mkdir "/sys/fs/cgroup/$1"
  (
    echo "$BASHPID" >"/sys/fs/cgroup/$1/cgroup.procs"
    SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1 exec systemd-nspawn --boot --register=no --keep-unit --console=pipe \
      --capability=CAP_NET_ADMIN --link-journal=no --resolv-conf=off --directory "$work/$1" "${network[@]}"
  ) >>"$LOGS/$1-nspawn.log" 2>&1 &
  echo $! >"$work/$1.nspawn"
}

# Its files are then at $work/NAME.
create_machine() {
  mkdir "$work/$1" "$work/$1.upper" "$work/$1.scratch"
  mount -t overlay -o "lowerdir=$DEBIAN_WITH_SSH,upperdir=$work/$1.upper,workdir=$work/$1.scratch" overlay "$work/$1"
}

# at NAME COMMAND...
at() { nsenter --target "$(pgrep --parent "$(<"$work/$1.nspawn")" --exact systemd)" --all "${@:2}"; }

await_machines() {
  local name
  for name in "$@"; do within 60 at "$name" systemctl is-active multi-user.target; done
}

keep_journals() {
  local name
  for name in "$@"; do at "$name" journalctl --unit 'joingate*' --unit keepalived >"$LOGS/$name-journal.log"; done
}

# holders ADDRESS: those of lb1 and lb2 that have it, and are plugged in.
holders() {
  local name
  for name in lb1 lb2; do
    [[ -z $(on "$name" ip -oneline address show to "$1") || -z $(ip link show "$name" up) ]] || echo "$name"
  done
}

has_one_holder() { [[ $(holders "$1" | wc -l) == 1 ]]; }

#!/bin/sh
# The start of every maintainer script, of the deb and the rpm alike. The build fills in the units.
set -e

units='@UNITS@'

# There is none in a container or a chroot. No failure of systemctl fails the package manager.
systemd_runs() {
  [ -d /run/systemd/system ]
}

add_user() {
  getent group joingate >/dev/null || groupadd --system joingate
  getent passwd joingate >/dev/null ||
    useradd --system --gid joingate --home-dir /var/lib/joingate --no-create-home \
      --shell "$(command -v nologin || echo /bin/false)" --comment joingate joingate
  [ -e /var/lib/joingate ] || install -d -m 750 -o joingate -g joingate /var/lib/joingate
}

reread_units() {
  ! systemd_runs || systemctl daemon-reload || true
}

upgrade_running() {
  systemd_runs || return 0
  upgrade joingate-sidecar.service --sidecar
  upgrade joingate.service
  systemctl list-units --plain --no-legend --state=active 'joingate@*.service' |
    while read -r instance _; do
      case $instance in joingate@*.service) name=${instance#*@} ;; *) continue ;; esac
      upgrade "$instance" --cluster "${name%.service}" </dev/null
    done
}

# A running daemon lives with a bad file on disk; a new one would not start.
would_start() {
  case ${1:-} in --sidecar) file=sidecar ;; --cluster) file=$2 ;; *) file=joingate ;; esac
  [ ! -e /etc/joingate/"$file".conf ] || /usr/bin/joingate validate "$@"
}

# upgrade UNIT [OPTION...]
upgrade() {
  unit=$1 status=0
  shift
  systemctl --quiet is-active "$unit" || return 0
  answer=$(/usr/bin/joingate upgrade --json "$@") || status=$?
  # No daemon signed it: the unit's options give it a state folder that the command does not know.
  case $answer in *'"daemon": null'*) status=2 ;; esac
  if [ "$status" -eq 0 ]; then
    answer=${answer#*'"message": "'}
    echo "$unit: ${answer%%'",'*}"
  elif [ "$status" -eq 2 ] && would_start "$@" >/dev/null; then
    # Socket units stay open, and hold new clients meanwhile.
    echo "joingate: $unit cannot hand over, and is restarted."
    systemctl try-restart "$unit" ||
      echo "joingate: $unit did not restart. See journalctl -u $unit." >&2
  else
    echo "joingate: $unit was not upgraded. Mend that, then: joingate upgrade $*" >&2
    echo "  or, at the cost of its connections: systemctl restart $unit" >&2
  fi
}

stop_and_disable() {
  command -v systemctl >/dev/null || return 0
  for unit in $units; do
    # For a template's instances, stop wants a pattern and disable the template's own name.
    case $unit in *@.*) running="${unit%@*}@*" ;; *) running=$unit ;; esac
    ! systemd_runs || systemctl stop "$running" || true
    systemctl --quiet --no-reload disable "$unit" || true
  done
}


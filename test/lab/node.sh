#!/bin/bash
# Runs one node for as long as $LAB_DIR/state/running exists, and then removes what it left on this machine.
# start.ts sets LAB_DIR, NODE, NODE_ADDRESS, PORT, KUBERNETES_BIN, RUNC_PREFIX and NODE_JS.
set -euo pipefail
umask 022
here=$(dirname "$0")
source "$here/cgroups.sh"

# down.sh waits for this lock.
exec {lock}>"$LAB_DIR/$NODE.lock"
flock "$lock"

relay=
finish() {
  [[ -z $relay ]] || kill "$relay" || true
  remove_cgroups
  rm -f "$LAB_DIR/$NODE.pid"
}
trap finish EXIT
create_cgroups "kubectl-mounts-$PORT-$NODE"

if [[ $NODE == node-1 ]]; then
  socat -b 262144 "TCP-LISTEN:$PORT,bind=127.0.0.1,reuseaddr,fork,nodelay,backlog=512" \
    "UNIX-CONNECT:$LAB_DIR/state/api.sock" {lock}>&- &
  relay=$!
  network=(unshare --net)
else
  network=(nsenter --net --target "$(<"$LAB_DIR/node-1.pid")")
fi

(
  enter_cgroups
  echo $BASHPID >"$LAB_DIR/$NODE.pid"
  exec "${network[@]}" unshare --cgroup --ipc --mount --pid --uts --kill-child bash "$here/init.sh" {lock}>&-
)

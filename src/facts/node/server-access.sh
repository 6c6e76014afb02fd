# Prints "UID READ WRITE" for a path on NFS, each of the two y or n. Busybox's test goes by the mode and asks nobody.
fact_server_access() {
  if [ -n "$HOST" ]; then
    case $2 in *' - nfs '* | *' - nfs4 '*) ;; *) return ;; esac
    case $(node_tool stat --help 2>&1) in *BusyBox*) return ;; esac
    asking=node_tool line=0
  else
    [ "$(stat -f -c %T "$1")" = nfs ] || return
    case $(sh --help 2>&1 </dev/null) in *BusyBox*) return ;; esac
    asking=command line=$(id -u)
  fi
  for action in r w; do
    $asking test -$action "${1#"$HOST"}"
    case $? in 0) line="$line y" ;; 1) line="$line n" ;; *) return ;; esac
  done
  echo "$line"
}

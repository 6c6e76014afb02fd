# Prints "UID READ WRITE" for a path on NFS, each of the two y or n. Busybox's test goes by the mode and asks nobody.
fact_server_access() {
  if [ -n "$HOST" ]; then
    case $2 in *' - nfs '* | *' - nfs4 '*) ;; *) return ;; esac
    case $(node_tool test --help 2>&1; node_tool stat --help 2>&1) in *BusyBox*) return ;; esac
    asking=node_tool user=0
  else
    [ "$(stat -f -c %T "$1")" = nfs ] || return
    case $(sh --help 2>&1 </dev/null) in *BusyBox*) return ;; esac
    asking=command user=$(id -u)
  fi
  $asking test -e "${1#"$HOST"}" || return
  reads=n writes=n
  $asking test -r "${1#"$HOST"}" && reads=y
  $asking test -w "${1#"$HOST"}" && writes=y
  echo "$user $reads $writes"
}

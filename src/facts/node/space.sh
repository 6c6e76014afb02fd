fact_space() {
  format='%S %b %f %a %c %d'
  # Busybox gives the size of a transfer for that of a block. The two differ only where a daemon chooses them.
  case $2 in *' - fuse'* | *' - virtiofs '*) node_tool stat -f -c "$format" "${1#"$HOST"}" && return ;; esac
  stat -f -c "$format" "$1"
}

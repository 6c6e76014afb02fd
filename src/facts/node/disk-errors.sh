# Prints "COUNT LAST-TIME POLICY STATE" for a path on ext4. STATE is stopped, opens or untried.
fact_disk_errors() {
  case $2 in '' | *' - ext'[234]' '*) ;; *) return ;; esac
  device=$(stat -c %d "$1") || return
  name=$(readlink "$HOST/sys/dev/block/$((device >> 8 & 0xfff)):$((device & 0xff | device >> 12 & 0xfff00))") || return
  name=${name##*/}
  read -r count <"$HOST/sys/fs/ext4/$name/errors_count" || return
  [ "$count" != 0 ] || { echo '0 0 - untried'; return; }
  read -r last <"$HOST/sys/fs/ext4/$name/last_error_time"
  policy=-
  while read -r option; do
    case $option in errors=*) policy=${option#*=} ;; esac
  done <"$HOST/proc/fs/ext4/$name/options"
  # The count stays until fsck. What shows that it has stopped now is that no file opens; none is read.
  file=$(find "$1" -xdev -maxdepth 3 -type f | head -n 1)
  state=untried
  if [ -f "$file" ]; then
    case $({ true <"$file"; } 2>&1) in '') state=opens ;; *'Input/output error' | *'I/O error') state=stopped ;; esac
  fi
  echo "$count $last $policy $state"
}

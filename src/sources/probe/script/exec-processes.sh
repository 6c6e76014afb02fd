# Reads /proc. It starts no process before it has listed those of the container.
while IFS= read -r line; do row mount "$line"; done </proc/self/mountinfo
cgroup_of() {
  while IFS= read -r cgroup; do
    case $cgroup in 0::* | *[:,]pids[:,]* | *[:,]memory[:,]*) return ;; esac
  done <"$1/cgroup"
  return 1
}
cgroup_of /proc/self && own=${cgroup%/} && for process in /proc/[0-9]*; do
  [ "$process" != /proc/$$ ] && cgroup_of "$process" || continue
  case $cgroup/ in "$own"/../*) continue ;; "$own"/*) ;; *) continue ;; esac
  status='' label='' stat=''
  while IFS= read -r line; do
    case $line in Name:* | State:* | Uid:* | Gid:* | Groups:* | CapEff:*) status="$status$line
" ;; esac
    case $line in CapEff:*) break ;; esac
  done <"$process/status"
  read -r label <"$process/attr/current"
  read -r stat <"$process/stat"
  row process "${process#/proc/}" "${stat##*) }" "$status" "$label" "$(readlink "$process/cwd")"
done 2>/dev/null
row 'done'

import { LARGE_DIRECTORY_BYTES, MAX_LINKS, MAX_NAMES } from '../limits.ts';

// Both scripts run in any POSIX shell. A row is its fields, each ended by a NUL, then the mark in $1 and another NUL.
const ROWS = `export LC_ALL=C
mark=$1
shift
row() { printf '%s\\0' "$@" "$mark"; }
`;

/** Reads /proc with the shell's builtins alone, so that it starts no process that could be taken for the container's. */
export const PROCESS_SCRIPT = `${ROWS}
while IFS= read -r line; do row mount "$line"; done </proc/self/mountinfo
cgroup_of() {
  while IFS= read -r cgroup; do
    case $cgroup in 0::* | *[:,]pids[:,]* | *[:,]memory[:,]*) return ;; esac
  done <"$1/cgroup"
  return 1
}
cgroup_of /proc/self && own=\${cgroup%/} && for process in /proc/[0-9]*; do
  [ "$process" != /proc/$$ ] && cgroup_of "$process" || continue
  case $cgroup/ in "$own"/../*) continue ;; "$own"/*) ;; *) continue ;; esac
  status= label= stat=
  while IFS= read -r line; do
    case $line in Name:* | State:* | Uid:* | Gid:* | Groups:* | CapEff:*) status="$status$line
" ;; esac
    case $line in CapEff:*) break ;; esac
  done <"$process/status"
  read -r label <"$process/attr/current"
  read -r stat <"$process/stat"
  row process "\${process#/proc/}" "\${stat##*) }" "$status" "$label"
done 2>/dev/null
row done
`;

/** Follows paths, one process at a time, since it spends the container's memory. Arguments: WALK list|- PATH ... */
export const WALK_SCRIPT = `${ROWS}
read_link() {
  link=$(readlink "$1" 2>/dev/null && echo .)
  link=\${link%??}
}

# Says first what it is about to touch, since that may never answer.
step() {
  row touching "$walk" "$1"
  facts=$(stat -c '%f %u %g %s %C' "$1" 2>/dev/null)
  [ -n "$facts" ] || { error=$(stat "$1" 2>&1 >/dev/null); return 1; }
  link=
  case $facts in a*) read_link "$1" ;; esac
  row stat "$1" "$facts" "$link"
  row step "$walk" "$1" "$1"
  steps=$((steps + 1))
}

# A stat can be answered from a cache, when the file system behind it is long gone.
alive() {
  row touching "$walk" "$1"
  trouble=$(stat -f "$1" 2>&1 >/dev/null)
  case \${trouble##*: } in *connect* | Stale* | *error | *down) row end "$walk" failed "\${trouble##*: }"; return 1 ;; esac
}

stop() { alive "\${place:-/}" && row end "$walk" failed "\${1##*: }" "\${place:-/}" "$name/$rest" "$origin"; }

list() {
  facts=$(stat -c %s "$1")
  cd "$1" && true <. || return
  [ "$facts" -le ${LARGE_DIRECTORY_BYTES} ] || { row listed "$1" some; return; }
  directory=$1 extent=all
  set --
  for name in .* *; do
    case $name in . | ..) continue ;; '.*' | '*') [ -e "$name" ] || [ -L "$name" ] || continue ;; esac
    [ $# -lt ${MAX_NAMES} ] || { extent=some; break; }
    set -- "$@" "./$name"
  done
  if [ $# -gt 0 ]; then
    row names "$directory" "$@"
    row entries "$directory" "$(stat -c '%n//%f %u %g %s %C//' "$@")"
    for name; do
      shift
      [ -L "$name" ] || continue
      read_link "$name"
      row link "$directory" "$name" "$link"
      set -- "$@" "$name"
    done
    [ $# = 0 ] || row targets "$directory" "$(stat -L -c '%n//%f %u %g %s %C//' "$@")"
  fi
  row listed "$directory" $extent
}

# "origins" holds, for each link being followed, its step and the length of what came after it.
follow() {
  walk=$1 rest=$3 place= name= steps=0 links=0 origins=0:-1 origin=0
  step / || { stop "$error"; return; }
  while [ -n "$rest" ]; do
    while top=\${origins%% *}; [ \${#rest} -le "\${top#*:}" ]; do origins=\${origins#* }; done
    origin=\${top%:*} rest=\${rest#/}
    name=\${rest%%/*}
    rest=\${rest#"$name"}
    [ -d "\${place:-/}" ] || { stop 'Not a directory'; return; }
    case $name in '' | .) continue ;; ..) place=\${place%/*}; continue ;; esac
    step "$place/$name" || { stop "$error"; return; }
    case $facts in a*) ;; *) place=$place/$name; continue ;; esac
    [ -n "$link" ] || { stop 'unreadable link'; return; }
    [ $((links += 1)) -le ${MAX_LINKS} ] || { stop 'Too many levels of symbolic links'; return; }
    case $link in /*) place= ;; esac
    origins="$steps:\${#rest} $origins"
    rest=/$link$rest
  done
  alive "\${place:-/}" || return
  row end "$walk" found "\${place:-/}" "$2"
  if [ "$2" = list ] && [ -d "\${place:-/}" ]; then list "\${place:-/}" 2>/dev/null; cd /; fi
}

while [ $# -gt 0 ]; do
  if command -v stat >/dev/null; then follow "$1" "$2" "$3"; else row end "$1" failed 'no stat'; fi
  shift 3
done
`;

# Follows paths, one process at a time, since it spends the container's memory.
# Three arguments for each: WALK WORDS PATH. WORDS is list or -, and then the verbs.
read_link() {
  link=$(readlink "$1" 2>/dev/null && echo .)
  link=${link%??}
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
  case ${trouble##*: } in *connect* | Stale* | *error | *down) row end "$walk" failed "${trouble##*: }"; return 1 ;; esac
}

node_tool() { return 127; }

run_verbs() {
  for verb in $verbs; do
    row asked "$walk" "$1" "$verb"
    row fact "$1" "$verb" "$("fact_$verb" "$1" '' 2>/dev/null)"
  done
}

stop() {
  alive "${place:-/}" || return
  case ${1##*: } in
    'No such file'*) run_verbs "${place:-/}" ;;
    'Not a directory') parent=${place%/*}; run_verbs "${parent:-/}" ;;
  esac
  row end "$walk" failed "${1##*: }" "${place:-/}" "$name/$rest" "$origin"
}

list() {
  facts=$(stat -c %s "$1")
  cd "$1" && true <. || return
  [ "$facts" -le "$LARGE_DIRECTORY_BYTES" ] || { row listed "$1" some; return; }
  directory=$1 extent=all
  set --
  for name in .* *; do
    case $name in . | ..) continue ;; '.*' | '*') [ -e "$name" ] || [ -L "$name" ] || continue ;; esac
    [ $# -lt "$MAX_NAMES" ] || { extent=some; break; }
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
  walk=$1 rest=$3 wish=${2%% *} place='' name='' steps=0 links=0 origins=0:-1 origin=0
  verbs=${2#"$wish"}
  step / || { stop "$error"; return; }
  while [ -n "$rest" ]; do
    while top=${origins%% *}; [ ${#rest} -le "${top#*:}" ]; do origins=${origins#* }; done
    origin=${top%:*} rest=${rest#/}
    name=${rest%%/*}
    rest=${rest#"$name"}
    [ -d "${place:-/}" ] || { stop 'Not a directory'; return; }
    case $name in '' | .) continue ;; ..) place=${place%/*}; continue ;; esac
    step "$place/$name" || { stop "$error"; return; }
    case $facts in a*) ;; *) place=$place/$name; continue ;; esac
    [ -n "$link" ] || { stop 'unreadable link'; return; }
    [ $((links += 1)) -le "$MAX_LINKS" ] || { stop 'Too many levels of symbolic links'; return; }
    case $link in /*) place= ;; esac
    origins="$steps:${#rest} $origins"
    rest=/$link$rest
  done
  alive "${place:-/}" || return
  run_verbs "${place:-/}"
  row end "$walk" found "${place:-/}" "$wish"
  if [ "$wish" = list ] && [ -d "${place:-/}" ]; then list "${place:-/}" 2>/dev/null; cd / || exit; fi
}

while [ $# -gt 0 ]; do
  if command -v stat >/dev/null; then follow "$1" "$2" "$3"; else row end "$1" failed 'no stat'; fi
  shift 3
done

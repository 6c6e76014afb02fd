# Prints "BYTES FILES DIRECTORY" for the 20 largest directories of an overlay's upper layer, from at most 20,000 files
# and 5 seconds. The first line says whether those were all.
fact_layer() {
  case $2 in *' - overlay '*,upperdir=/*) ;; *) return ;; esac
  upper=${2##*,upperdir=}
  upper=$(printf %b "${upper%%,*}")
  # An absolute link on the way leads nowhere in this pod, so the node has to follow it.
  cd "$HOST$upper" || { upper=$(node_tool readlink -f "$upper") && cd "$HOST$upper"; } || return
  # The layer's own root comes last, as the sign that find got through. No name can imitate two slashes in a row.
  { timeout 5 find . -xdev -type f -print0 && printf '.\0'; } | xargs -0 -r stat -c '//%s %n//' | awk '
    { record = (index($0, "//") == 1 && record == "" ? $0 : record "?" $0) }
    record !~ /.\/\/$/ { next }
    {
      size = substr(record, 3) + 0
      path = substr(record, index(record, " ") + 2)
      record = ""
      if (path == "//") complete = 1
      # The runtime makes these three to mount over.
      if (complete || path ~ /^\/etc\/(hosts|hostname|resolv.conf)\/\/$/) next
      if (++seen > 20000) exit
      sub(/\/[^\/]*\/\/$/, "", path)
      bytes[path] += size
      files[path]++
    }
    END {
      print complete ? "all" : "some"
      fflush()
      largest = "sort -k1,1nr -k2,2nr | head -n 20"
      for (path in files) printf "%.0f %d %s\n", bytes[path], files[path], (path == "" ? "/" : path) | largest
      close(largest)
    }'
}

# Finds the processes of containers, and reads what /proc has on them.

# A container's cgroup is named ID, or RUNTIME-ID.scope, or SLICE:RUNTIME:ID. Its processes may be in groups below that.
function containerIn(cgroup,   names, i, name) {
  for (i = split(cgroup, names, "/"); i > 1; i--) {
    name = names[i]
    if (index(name, "conmon")) return ""
    sub(/[.]scope$/, "", name)
    sub(/^.*[-:]/, "", name)
    if (name in askedContainer) return name
  }
  return ""
}

function containerOf(pid,   file, line, found) {
  file = HOST "/proc/" pid "/cgroup"
  for (found = 0; !found && (getline line < file) > 0; ) found = (line ~ /^0::|[:,](pids|memory)[:,]/)
  close(file)
  if (!found) return ""
  if (!(line in containerByCgroup)) containerByCgroup[line] = containerIn(line)
  return containerByCgroup[line]
}

function readProcess(pid, id,   file, line, status, f) {
  file = HOST "/proc/" pid "/status"
  for (status = ""; (getline line < file) > 0; ) {
    if (line ~ /^(Name|State|Uid|Gid|Groups|CapEff):/) status = status line "\n"
    if (index(line, "CapEff:") == 1) break
  }
  close(file)
  line = firstLine(HOST "/proc/" pid "/stat")
  sub(/^.*[)] /, "", line)
  if (split(line, f, " ") < 20) return
  startOf[pid] = f[20] + 0
  members[id] = members[id] " " pid
  line = firstLine(HOST "/proc/" pid "/attr/current")
  domainSeen[labelType(line)] = 1
  say("process" field(id) "\t" f[20] "\t" pid field(status) field(line))
}

# A process may have changed its root, or entered the node's mount namespace. A container's own root has a /proc.
function inOwnRoot(pid,   file, line, f, root, proc, node) {
  file = HOST "/proc/" pid "/mountinfo"
  node = holder("node", "")
  while (!(root && proc) && (getline line < file) > 0) {
    split(line, f, /[ ]/)
    if (f[5] == "/") root = (f[3] != deviceOf[node] || octalDecode(f[4]) != shown(rootOf[node]))
    if (f[5] == "/proc") proc = 1
  }
  close(file)
  return root && proc
}

function oldestInOwnRoot(id,   pids, left, i, best) {
  for (left = split(members[id], pids, " "); left > 0; pids[best] = pids[left--]) {
    best = 1
    for (i = 2; i <= left; i++) if (startOf[pids[i]] < startOf[pids[best]]) best = i
    if (inOwnRoot(pids[best])) return pids[best]
  }
  return ""
}

function sayLines(record, file,   line) {
  while ((getline line < file) > 0) say(record field(line))
  close(file)
}

function readContainer(id,   pid, file, line, f) {
  if ((pid = oldestInOwnRoot(id)) == "") return
  file = HOST "/proc/" pid "/mountinfo"
  while ((getline line < file) > 0) {
    split(substr(line, 1, 48), f, " ")
    containerDevice[f[3]] = 1
    say("mount" field(id) field(line))
  }
  close(file)
  if (id in walkedContainer) loadMounts(id, file, "")
  sayLines("uids" field(id), HOST "/proc/" pid "/uid_map")
  sayLines("gids" field(id), HOST "/proc/" pid "/gid_map")
}

function gotProcesses(pids, count,   i, id) {
  for (i = 1; i <= count; i++) if ((id = containerOf(pids[i])) != "") readProcess(pids[i], id)
  for (id in members) readContainer(id)
}

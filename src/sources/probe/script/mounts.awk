# Mount tables: the node's, the debug pod's own view of it under /host, and containers'.

function loadMounts(table, file, top,   line, f, m, point, count) {
  for (count = 0; (getline line < file) > 0; ) {
    split(line, f, /[ ]/)
    point = (f[5] == "/" ? "" : octalDecode(f[5]))
    if (!within(point, top)) continue
    m = mountAt[table, ++count] = table ":" f[1]
    pointOf[m] = point = substr(point, length(top) + 1)
    deviceOf[m] = f[3]
    rootOf[m] = (f[4] == "/" ? "" : octalDecode(f[4]))
    lineOf[m] = line
    line = substr(line, index(line, " - ") + 3)
    typeOf[m] = substr(line, 1, index(line, " ") - 1)
    if (f[1] != f[2]) mountedOn[table ":" f[2], point] = m
    if (point == "" && !(table in rootMount)) rootMount[table] = m
  }
  close(file)
  return mountCount[table] = count
}

# The mount that a path without links lies on. Going by parents leaves out mounts that a later one has covered.
function holder(table, path,   m) {
  if ((table, path) in holderOf) return holderOf[table, path]
  m = (path == "" ? rootMount[table] : holder(table, parentOf(path)))
  while ((m, path) in mountedOn) m = mountedOn[m, path]
  return holderOf[table, path] = m
}

function readNodeMounts(   i, m, visible) {
  if (!loadMounts("node", HOST "/proc/1/mountinfo", "") || !loadMounts("own", PROC "/self/mountinfo", HOST)) {
    print "the node's mount table cannot be read" > "/dev/stderr"
    exit 1
  }
  for (i = 1; i <= mountCount["own"]; i++) {
    m = mountAt["own", i]
    visible[deviceOf[m], pointOf[m]] = ownPoint[pointOf[m]] = 1
    ownMounts[deviceOf[m]] = ownMounts[deviceOf[m]] " " m
    findPods(pointOf[m])
  }
  for (i = 1; i <= mountCount["node"]; i++) {
    m = mountAt["node", i]
    if (!((deviceOf[m], pointOf[m]) in visible)) unseen[pointOf[m]] = 1
    if (typeOf[m] == "selinuxfs" && selinuxAt == "") selinuxAt = pointOf[m]
    findPods(pointOf[m])
  }
}

# The kubelet keeps every pod's volumes beside this pod's own.
function findPods(point,   at) {
  at = index(point, "/" ENVIRON["POD_UID"] "/volumes/kubernetes.io~empty-dir/" ENVIRON["SCRATCH_VOLUME"])
  if (at && pods == "") pods = substr(point, 1, at - 1)
}

# Whether a mount belongs to a sandbox, a container's root, or a pod that was not asked about.
function foreign(m,   uid) {
  if (pods != "" && within(parentOf(pointOf[m]), pods)) {
    uid = substr(pointOf[m], length(pods) + 2) "/"
    return !(substr(uid, 1, index(uid, "/") - 1) in askedPod)
  }
  return typeOf[m] == "nsfs" || pointOf[m] ~ /[0-9a-f]{64}(.userdata|.mounts)?.(rootfs|merged|shm)$/
}

function sayNodeMounts(   i, m) {
  for (i = 1; i <= mountCount["node"]; i++) {
    m = mountAt["node", i]
    if ((pointOf[m] in touched) || (deviceOf[m] in containerDevice) || !foreign(m)) say("mount\tnode" field(lineOf[m]))
    onNodeTable[deviceOf[m], pointOf[m]] = 1
  }
  # Where the kubelet and the runtime have a mount namespace of their own, process 1 lacks the pods' volumes.
  for (i = 1; i <= mountCount["own"]; i++) {
    m = mountAt["own", i]
    if (pods != "" && within(pointOf[m], pods) && !foreign(m) && !((deviceOf[m], pointOf[m]) in onNodeTable))
      say("mount\tnode" field(asOnNode(lineOf[m])))
  }
}

# A line of this pod's own table. What it follows as a slave is shared on the node.
function asOnNode(line,   at) {
  at = index(line, " " HOST "/")
  line = substr(line, 1, at) substr(line, at + 1 + length(HOST))
  sub(/ master:/, " shared:", line)
  return line
}

# What can hang together is looked at together: memory with the root disk, then each disk, then each other mount.
function laneOf(m) {
  if (m in laneOfMount) return laneOfMount[m]
  if (typeOf[m] ~ MEMORY_FILE_SYSTEMS || deviceOf[m] == deviceOf[holder("own", "")]) return laneOfMount[m] = "root"
  if (typeOf[m] ~ DISK_FILE_SYSTEMS) return laneOfMount[m] = deviceOf[m]
  remote[m] = 1
  return laneOfMount[m] = m
}

# Where the node has what a container has at this path: the same place in the same file system. Else "?".
function onNode(table, path,   m, inner, count, own, i, candidate) {
  m = holder(table, path)
  if (index(rootOf[m], "//deleted")) return "?"
  inner = rootOf[m] substr(path, length(pointOf[m]) + 1)
  count = split(ownMounts[deviceOf[m]], own, " ")
  for (i = 1; i <= count; i++) {
    if (!within(inner, rootOf[own[i]])) continue
    candidate = pointOf[own[i]] substr(inner, length(rootOf[own[i]]) + 1)
    if (holder("own", candidate) == own[i]) return candidate
  }
  return "?"
}

# Follows paths one component at a time. A link is never left to the kernel, which would follow it in the pod.

# A walk goes through a table's view of the files, from "from", and cannot leave "top".
function walk(w, table, top, from, path) {
  tableOf[w] = table
  topOf[w] = top
  placeOf[w] = from
  push(w, path, 0)
  advance(w)
}

# What is left of a path is a stack. Each component remembers the step whose link it came from.
function push(w, path, origin,   names, i) {
  i = split(path, names, "/")
  if (i > 1 && names[i] == "") names[i] = "."
  for (; i > 0; i--) {
    if (names[i] == "") continue
    nameAt[w, ++depth[w]] = names[i]
    originAt[w, depth[w]] = origin
  }
}

function rest(w,   i, path) {
  path = ""
  for (i = depth[w]; i > 0; i--) path = path "/" nameAt[w, i]
  return field(path)
}

function end(w, how) { if (!(w in entryOf)) say("end\t" w "\t" how) }

# The file that a walk sees at a path. 0 when the walk has to wait for it, or has ended there.
function reach(w, path, directory,   n) {
  if (tableOf[w] != "own") {
    path = onNode(tableOf[w], path)
    directory = 0
  }
  if (path == "?") {
    end(w, "failed\tprivate")
    return 0
  }
  n = want(path, directory)
  if (!(n in failureOf)) waiting[n] = waiting[n] " " w
  else if (failureOf[n] == "") return n
  else stop(w, failureOf[n])
  return 0
}

function stop(w, why) {
  end(w, "failed" field(why) field(shown(placeOf[w])) rest(w) "\t" originAt[w, depth[w]])
  if ((w in lastDirectory) && why ~ /^(No such file|Not a directory)/) askFacts(w, lastDirectory[w])
}

# Only the container has its /dev, but the node has /dev/shm. Returns the mount point to go on from, or else the path.
function pastPrivateMount(w, path,   below, i) {
  if (tableOf[w] == "own" || onNode(tableOf[w], path) != "?") return path
  below = path
  for (i = depth[w] - 1; i > 0 && nameAt[w, i] != ".."; i--) {
    below = below "/" nameAt[w, i]
    if (onNode(tableOf[w], below) == "?") continue
    # The walk comes here again if it has to wait, so the names that it skips become one.
    nameAt[w, i] = substr(below, length(placeOf[w]) + 2)
    depth[w] = i
    return below
  }
  return path
}

function step(w, n, path) {
  steps[w]++
  if (!(w in entryOf)) say("step\t" w "\t" n field(shown(path)))
}

function advance(w,   here, name, n, path) {
  while ((here = reach(w, placeOf[w], 0)) > 0) {
    if (!steps[w]) step(w, here, placeOf[w])
    if (isDirectory(here)) lastDirectory[w] = here
    if (!depth[w]) return arrive(w, here)
    name = nameAt[w, depth[w]]
    if (!isDirectory(here) && (name != "." || steps[w] > 1)) return stop(w, "Not a directory")
    if (name == "." || name == "..") {
      if (name == ".." && topOf[w] != "" && placeOf[w] == topOf[w]) return leave(w)
      if (name == "..") placeOf[w] = parentOf(placeOf[w])
      depth[w]--
      continue
    }
    path = pastPrivateMount(w, placeOf[w] "/" name)
    if (!(n = reach(w, path, here))) return
    step(w, n, path)
    depth[w]--
    if (typeOfFile[n] != "a") {
      placeOf[w] = path
      continue
    }
    if (!(n in linkOf)) return end(w, "failed\tunreadable link")
    if (++links[w] > MAX_LINKS) return end(w, "failed\tToo many levels of symbolic links")
    if (index(linkOf[n], "/") == 1) {
      if (topOf[w] != "") return end(w, "left\t" steps[w] rest(w))
      placeOf[w] = ""
    }
    push(w, linkOf[n], steps[w])
  }
}

# A link climbs out of its volume. What is left is what came after that link.
function leave(w,   origin) {
  origin = originAt[w, depth[w]]
  while (depth[w] > 0 && originAt[w, depth[w]] == origin) depth[w]--
  end(w, "left\t" origin rest(w))
}

function arrive(w, n,   i, m) {
  if (w in entryOf) return say("target\t" entryOf[w] "\t" n)
  end(w, "found" field(shown(placeOf[w])) field((w in wantsList) ? "list" : ""))
  askFacts(w, n)
  if (!isDirectory(n)) return
  if (w in wantsList) {
    if (topOf[w] != "") volumeOf[n] = topOf[w]
    else if (tableOf[w] != "own" && !(n in volumeOf)) volumeOf[n] = pathOf[n]
    listDirectory(n)
  }
  if (!(w in wantsSubmounts)) return
  for (i = 1; i <= mountCount["node"]; i++) {
    m = mountAt["node", i]
    if (pointOf[m] == placeOf[w] || !within(pointOf[m], placeOf[w]) || (m in submountAsked)) continue
    if (foreign(m) || holder("node", pointOf[m]) != m) continue
    submountAsked[m] = 1
    say("submount\t" m field(pointOf[m]))
    walk(m, "own", "", "", pointOf[m])
  }
}

# Finds what an entry of a volume leads to, once it has turned out to be a link.
function followEntry(n, directory) {
  delete listedIn[n]
  if (!(n in failureOf)) listedIn[n] = directory
  if (!(n in linkOf) || index(linkOf[n], "/") == 1) return
  entryOf["e" n] = n
  walk("e" n, "own", volumeOf[directory], pathOf[directory], linkOf[n])
}

# Each record is PODS/UID/volumes/PLUGIN/NAME.
function gotVolumes(out, count,   i, path, f, key) {
  for (i = 1; i <= count; i++) {
    path = offHost(out[i])
    if (split(substr(path, length(pods) + 2), f, "/") != 4) continue
    if (f[3] == "kubernetes.io~csi") path = path "/mount"
    # Any other kind is set up only once something is mounted there.
    if (f[3] !~ /~(empty-dir|configmap|secret|projected|downward-api|git-repo)$/)
      if (pointOf[holder("own", path)] != path && !(path in unseen)) continue
    key = f[1] "/" f[4]
    volumesNamed[key]++
    volumeAt[key] = path
  }
}

function walkVolume(w, key, below) {
  if (pods == "" || volumesFailed) end(w, "failed\tno volumes")
  else if (!(key in volumeAt)) end(w, "absent")
  else if (volumesNamed[key] > 1) end(w, "failed\tambiguous")
  else walk(w, "own", volumeAt[key], volumeAt[key], below)
}

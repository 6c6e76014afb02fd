import { MAX_LINKS } from '../limits.ts';

/** Follows paths one component at a time, in awk. A link is never left to the kernel, which would follow it in the pod. */
export const WALKS = String.raw`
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
  else end(w, "failed" field(failureOf[n]) field(shown(placeOf[w])) rest(w) "\t" originAt[w, depth[w]])
  return 0
}

function step(w, n, path) {
  steps[w]++
  if (!(w in entryOf)) say("step\t" w "\t" n field(shown(path)))
}

function advance(w,   here, name, n, path) {
  while ((here = reach(w, placeOf[w], 0)) > 0) {
    if (!steps[w]) step(w, here, placeOf[w])
    if (!depth[w]) return arrive(w, here)
    name = nameAt[w, depth[w]]
    if (!isDirectory(here) && (name != "." || steps[w] > 1))
      return end(w, "failed\tNot a directory" field(placeOf[w]) rest(w) "\t" originAt[w, depth[w]])
    if (name == "." || name == "..") {
      if (name == ".." && topOf[w] != "" && placeOf[w] == topOf[w]) return leave(w)
      if (name == "..") placeOf[w] = parentOf(placeOf[w])
      depth[w]--
      continue
    }
    path = placeOf[w] "/" name
    if (!(n = reach(w, path, here))) return
    step(w, n, path)
    depth[w]--
    if (typeOfFile[n] != "a") {
      placeOf[w] = path
      continue
    }
    if (!(n in linkOf)) return end(w, "failed\tunreadable link")
    if (++links[w] > ${MAX_LINKS}) return end(w, "failed\tToo many levels of symbolic links")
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
  if (!isDirectory(n)) return
  if (w in wantsList) {
    if (topOf[w] != "") volumeOf[n] = topOf[w]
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
    path = substr(out[i], 7)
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
`;

# What is known of each file on the node. Each is looked at once, however many walks meet it.

# The number of the file at a path that has no link before its last component. Its directory's number saves a search.
function want(path, directory,   n) {
  if (path in fileAt) return fileAt[path]
  n = fileAt[path] = ++files
  pathOf[n] = path
  laneOfFile[n] = (directory && !(path in ownPoint) ? laneOfFile[directory] : enterMount(holder("own", path)))
  if (path in unseen) settle(n, "unseen")
  else enqueue("look", laneOfFile[n], n)
  return n
}

function enterMount(m,   lane) {
  touched[pointOf[m]] = 1
  lane = laneOf(m)
  # Asking an automount point for its file system would mount it.
  if (!(lane in laneUsed) && lane != "root" && typeOf[m] != "autofs") uncheckedAt[lane] = pointOf[m]
  laneUsed[lane] = 1
  return lane
}

function gotStats(q, out, count, errorFile,   i, f, at, path, n, link, why) {
  for (i = 1; i <= count; i++) {
    at = index(out[i], ON_HOST)
    split(substr(out[i], 1, at - 1), f, " ")
    path = offHost(substr(out[i], at))
    at = index(path, "//")
    link = substr(path, at + 2)
    path = substr(path, 1, at - 1)
    if (!(path in fileAt)) continue
    n = fileAt[path]
    typeOfFile[n] = substr(f[1], 1, 1)
    if (f[4] + 0 > LARGE_DIRECTORY_BYTES) large[n] = 1
    at = "'" ON_HOST path "' -> '"
    if (typeOfFile[n] == "a" && index(link, at) == 1) linkOf[n] = substr(link, length(at) + 1, length(link) - length(at) - 1)
    say("file\t" n "\t" f[1] "\t" f[2] "\t" f[3] field((n in linkOf) ? linkOf[n] : ""))
  }
  if (count < lastOf[q] - handled[q]) readErrors(errorFile, why)
  for (i = handled[q] + 1; i <= lastOf[q]; i++) {
    n = itemAt[q, i]
    if (n in typeOfFile) settle(n, "")
    else settle(n, (pathOf[n] in why) ? why[pathOf[n]] : "no answer")
  }
}

function settle(n, why,   count, walks, i) {
  failureOf[n] = why
  if (why != "") say("failed\t" n field(why))
  if (n in listedIn) followEntry(n, listedIn[n])
  if (!(n in waiting)) return
  count = split(waiting[n], walks, " ")
  delete waiting[n]
  for (i = 1; i <= count; i++) advance(walks[i])
}

function isDirectory(n) { return typeOfFile[n] == "4" }

function listDirectory(n) {
  if (n in listAsked) return
  listAsked[n] = 1
  if (n in large) enqueue("sample", n, n)
  else enqueue("list", laneOfFile[n], n)
}

function gotNames(out, count,   i, path, at, n, names, total, j, entry) {
  for (i = 1; i <= count; i++) {
    path = offHost(out[i]) "/"
    at = index(path, "//")
    total = split(substr(path, at + 2), names, "/") - 1
    path = substr(path, 1, at - 1)
    n = fileAt[path]
    for (j = 1; j <= total && namesRead[(n in volumeOf)]++ < MAX_NAMES_ON_NODE; j++) {
      entry = want(path "/" names[j], n)
      say("entry\t" n "\t" entry field(names[j]))
      if ((n in volumeOf) && index(names[j], "..") != 1) followEntry(entry, n)
    }
    say("listed\t" n field(j > total && total < MAX_NAMES ? "all" : "some"))
  }
}

function askForLabels(   n) {
  for (n = 1; n <= files; n++)
    if (n in typeOfFile) enqueue("labels", (laneOfFile[n] in remote) ? laneOfFile[n] : "root", n)
}

function gotLabels(q, out, count,   i, at, path, label, modes, listed) {
  for (i = 1; i <= count; i++) {
    if (index(out[i], "+") == 1) {
      modes[++listed] = out[i]
    } else if ((at = index(out[i], "//")) > 0) {
      path = substr(out[i], 1, at - 1)
      label = substr(out[i], at + 2)
      if (path == "/.") rootLabel = label
      typeSeen[labelType(label)] = 1
      if (label != "?" && label != "C") say("label\t" fileAt[path == "/." ? "" : path] field(label))
    }
  }
  # ls keeps the order of its arguments, which tells its lines apart as long as none is missing.
  if (listed != lastOf[q] - handled[q]) return
  for (i = 1; i <= listed; i++) if (substr(modes[i], 12) == "+") say("acl\t" itemAt[q, handled[q] + i])
}

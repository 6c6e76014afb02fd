# Asks the node's SELinux policy what each type of container may do with each type of file that was seen.

function labelType(label,   f) { return split(label, f, ":") >= 3 && f[3] ~ /^[A-Za-z0-9_.]+$/ ? f[3] : "" }

function askPolicy(   domain, type) {
  if (selinuxAt == "") return
  domainSeen["container_t"] = 1
  for (domain in domainSeen) for (type in typeSeen) if (domain != "" && type != "") enqueue("policy", "root", domain " " type)
}

function gotPolicy(out, count,   i) {
  for (i = 1; i <= count; i++) say("policy" field(out[i]))
}

# A runtime that confines containers mounts each one's root with a label, this pod's too.
function ownRootLabel(   file, line, f, label) {
  file = PROC "/self/mountinfo"
  while ((getline line < file) > 0) {
    split(line, f, /[ ]/)
    if (f[5] == "/" && match(line, /,context="?[^",]+/)) label = substr(line, RSTART + 9, RLENGTH - 9)
  }
  close(file)
  return label
}

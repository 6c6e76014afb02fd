# Decides what to look at next, and writes the answer. It opens files only under /proc and /sys,
# and leaves all that could hang to the shell's jobs. Its arguments are the questions.
# This and the other .awk files are one program, for busybox awk. A function's parameters after the gap are its locals.
BEGIN {
  readParameters()
  readNodeMounts()
  for (argument = 1; argument < ARGC; argument++) prepare(ARGV[argument])
  runJobs()
  want("", 0)
  for (argument = 1; argument < ARGC; argument++) ask(ARGV[argument])
  runJobs()
  askForLabels()
  runJobs()
  askPolicy()
  runJobs()
  sayNodeMounts()
  if (selinuxAt != "" && ownRootLabel() != "") say("runtime-labels")
  say("selinux" field(selinuxAt == "" ? "disabled" : firstLine(HOST selinuxAt "/enforce")))
  say("root-label" field(labelsFailed ? "" : rootLabel))
  close("answer")
  empty("finished")
  exit
}

function readParameters() {
  mark = ENVIRON["MARK"]
  HOST = ENVIRON["HOST"]
  PROC = ENVIRON["PROC"]
  # No path holds two slashes in a row, so this shows where one starts in a program's output.
  ON_HOST = "/" HOST
  MAX_LINKS = ENVIRON["MAX_LINKS"] + 0
  MAX_NAMES = ENVIRON["MAX_NAMES"] + 0
  MAX_NAMES_ON_NODE = ENVIRON["MAX_NAMES_ON_NODE"] + 0
  LARGE_DIRECTORY_BYTES = ENVIRON["LARGE_DIRECTORY_BYTES"] + 0
  MEMORY_FILE_SYSTEMS = "^(" ENVIRON["MEMORY_FILE_SYSTEMS"] ")$"
  DISK_FILE_SYSTEMS = "^(" ENVIRON["DISK_FILE_SYSTEMS"] ")$"
}

function readQuestion(text, f,   i) {
  for (i = split(text, f, /[ ]/); i > 0; i--) f[i] = percentDecode(f[i])
}

function prepare(text,   f) {
  readQuestion(text, f)
  if (f[1] == "volume" && pods != "" && !(f[4] in askedPod)) {
    askedPod[f[4]] = 1
    if (f[4] ~ /^[-0-9A-Za-z]+$/) enqueue("volumes", "root", f[4])
  }
  if (f[1] == "container") {
    askedContainer[f[2]] = 1
    if (!containers++) enqueue("processes", "root", 0)
  }
  if (f[1] == "inside") walkedContainer[f[4]] = 1
  if (f[1] == "verb") verbsOf[f[2]] = verbsOf[f[2]] " " f[3]
}

function ask(text,   f) {
  readQuestion(text, f)
  if (f[1] != "verb" && f[3] == "list") wantsList[f[2]] = 1
  if (f[1] == "path" && f[4] == "submounts") wantsSubmounts[f[2]] = 1
  if (f[1] == "path") walk(f[2], "own", "", "", f[5])
  if (f[1] == "volume") walkVolume(f[2], f[4] "/" f[5], f[6])
  if (f[1] == "inside" && (f[4] in rootMount)) walk(f[2], f[4], "", "", f[5])
}

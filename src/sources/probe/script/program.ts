import { CONTAINERS } from './containers.ts';
import { FILES } from './files.ts';
import { JOBS } from './jobs.ts';
import { MOUNTS } from './mounts.ts';
import { TEXT } from './text.ts';
import { WALKS } from './walks.ts';

const MAIN = String.raw`# Decides what to look at next, and writes the answer. It opens files only under /proc and /sys,
# and leaves all that could hang to the shell's jobs. Its arguments are the questions.
BEGIN {
  mark = ENVIRON["MARK"]
  readNodeMounts()
  for (argument = 1; argument < ARGC; argument++) prepare(ARGV[argument])
  runJobs()
  want("", 0)
  for (argument = 1; argument < ARGC; argument++) ask(ARGV[argument])
  runJobs()
  askForLabels()
  runJobs()
  sayNodeMounts()
  say("selinux" field(selinuxAt == "" ? "disabled" : firstLine("/host" selinuxAt "/enforce")))
  say("root-label" field(labelsFailed ? "" : rootLabel))
  close("answer")
  empty("finished")
  exit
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
  if (f[1] == "inside") walkedContainer[f[3]] = 1
}

function ask(text,   f) {
  readQuestion(text, f)
  if (f[3] == "list") wantsList[f[2]] = 1
  if (f[1] == "path" && f[4] == "submounts") wantsSubmounts[f[2]] = 1
  if (f[1] == "path") walk(f[2], "own", "", "", f[5])
  if (f[1] == "volume") walkVolume(f[2], f[4] "/" f[5], f[6])
  if (f[1] == "inside" && (f[3] in rootMount)) walk(f[2], f[3], "", "", f[4])
}
`;

/** For busybox awk. A function's parameters after the gap are its local variables. */
export const AWK_PROGRAM = [MAIN, WALKS, FILES, CONTAINERS, MOUNTS, JOBS, TEXT].join('');

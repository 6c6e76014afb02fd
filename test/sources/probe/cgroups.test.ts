import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { AWK_PROGRAM } from '../../../src/sources/probe/script/program.ts';

const ID = 'c0ffee'.repeat(10).padEnd(64, '0');
const SLICE = 'kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod12_34.slice';

/** Runs the script's own function, and exits before its main block would start. */
function containerIn(cgroup: string) {
  const program = `BEGIN { askedContainer["${ID}"] = 1; printf "%s", containerIn(ARGV[1]); exit }\n${AWK_PROGRAM}`;
  return execFileSync('awk', [program, cgroup], { encoding: 'utf8' });
}

test.runIf(process.platform === 'linux').each([
  ['cgroupfs, v1', `8:pids:/kubepods/burstable/pod12-34/${ID}`, ID],
  ['containerd under systemd', `0::/${SLICE}/cri-containerd-${ID}.scope`, ID],
  ["containerd, from the debug pod's namespace", `0::/../../pod56.slice/cri-containerd-${ID}.scope`, ID],
  ['containerd with mixed drivers', `4:memory:/system.slice/kubepods-pod12.slice:cri-containerd:${ID}`, ID],
  ['CRI-O with crun', `0::/${SLICE}/crio-${ID}.scope/container`, ID],
  ['Docker', `0::/${SLICE}/docker-${ID}.scope`, ID],
  ['a node that is itself a container', `0::/docker/${'a'.repeat(64)}/kubelet/kubepods/pod12/${ID}`, ID],
  ['systemd in the container', `0::/${SLICE}/cri-containerd-${ID}.scope/system.slice/cron.service`, ID],
  ["CRI-O's monitor", `0::/${SLICE}/crio-conmon-${ID}.scope`, ''],
  ['another container', `0::/${SLICE}/crio-${'b'.repeat(64)}.scope`, ''],
  ['the node', '0::/init.scope', ''],
])('%s', (_, cgroup, id) => {
  expect(containerIn(cgroup)).toBe(id);
});

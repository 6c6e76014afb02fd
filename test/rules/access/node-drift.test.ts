import { expect, it } from 'vitest';
import { findingsOf } from '../support/findings.ts';
import { directory, file } from '../support/node.ts';
import { hostPath, pod, replica, running, USER } from '../support/objects.ts';
import { recorded } from '../support/recorded.ts';

const AGENT = pod(hostPath(), { security: USER, mount: { readOnly: true } });
const at = (stat) => ({ '/srv/data': stat });

async function drift(...trees) {
  const nodes = Object.fromEntries(trees.map((files, index) => [`node-${index + 1}`, { files }]));
  const report = await recorded(
    trees.map((_, index) => running(replica(index + 1, AGENT))),
    { nodes },
  );
  return report.findings.map(({ rule, severity, nodes: where }) => `${rule} ${severity} ${where.join()}`);
}

it("stands beside the node's own finding where access differs", async () => {
  expect(await drift(at(directory()), at(directory(0o700)))).toEqual([
    'access-denied warning node-2',
    'node-drift warning node-2',
  ]);
});

it('blames the nodes that are worse off, even if they are most', async () => {
  expect(await drift(at(directory(0o700)), at(directory(0o700)), at(directory()))).toContain(
    'node-drift warning node-1,node-2',
  );
});

it('warns where the kind differs', async () => {
  expect(await drift(at(directory()), at(file()), at(file()))).toEqual(['node-drift warning node-1']);
});

it('compares the entries', async () => {
  expect(await drift({ '/srv/data/key': file() }, { '/srv/data/key': file(0o600) })).toEqual([
    'node-drift warning node-2',
  ]);
});

it('only notes a difference that changes nothing', async () => {
  expect(await drift(at(directory()), at(directory(0o775)), at(directory()))).toEqual(['node-drift info node-2']);
  const of = (user) => at(directory(0o755, { label: `${user}:object_r:container_file_t:s0` }));
  expect(await drift(of('system_u'), of('system_u'), of('unconfined_u'))).toEqual(['node-drift info node-3']);
});

it('passes nodes that only hold other files', async () => {
  expect(await drift({ '/srv/data/a': file() }, { '/srv/data/b': file() })).toEqual([]);
});

it('only notes a label that differs under a privileged agent', async () => {
  const agent = pod(hostPath(), { container: { securityContext: { privileged: true } } });
  const of = (type) => ({
    files: at(directory(0o755, { label: `system_u:object_r:${type}:s0` })),
    selinux: 'enforcing' as const,
  });
  const nodes = { 'node-1': of('container_file_t'), 'node-2': of('var_lib_t') };
  const report = await recorded([running(replica(1, agent)), running(replica(2, agent))], { nodes });
  expect(findingsOf(report, 'node-drift')).toEqual(['node-drift info /data']);
});

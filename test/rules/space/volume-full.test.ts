import { expect, it } from 'vitest';
import { apiServer } from '../../support/api-server.ts';
import { alarmsOf } from '../../support/report.ts';
import { textOf } from '../support/findings.ts';
import { spaceLine } from '../support/insides.ts';
import { directory } from '../support/node.ts';
import { bound, CLAIM, crashing, hostPath, NFS, node, pod, running, USER } from '../support/objects.ts';
import { probed, recorded } from '../support/recorded.ts';

const LOCAL = bound({ local: { path: '/srv/data' } });
const FILES = { '/srv/data': directory(0o777) };
const withSpace = (room, saved = running(pod(CLAIM, { security: USER })), rest = {}) =>
  probed([saved, ...LOCAL], { files: FILES, printed: { space: spaceLine(room) } }, rest);

it.each([
  [{ free: 0 }, 'error', 'is full'],
  [{ free: 0, reserve: 5000 }, 'error', 'is full'],
  [{ inodesFree: 0 }, 'error', 'no free inodes'],
  [{ free: 5000 }, 'warning', 'nearly full'],
  [{ inodesFree: 50 }, 'warning', 'nearly out of inodes'],
])('judges %j', async (room, severity, words) => {
  const report = await withSpace(room);
  expect(alarmsOf(report)).toEqual([`volume-full ${severity} /data`]);
  expect(textOf(report, 'volume-full')).toContain(words);
});

it.each([{}, { free: 11_000 }, { inodes: 0, inodesFree: 0 }, { blocks: 0, free: 0 }])('passes %j', async (room) => {
  expect(alarmsOf(await withSpace(room))).toEqual([]);
});

it('leaves root its reserve', async () => {
  const asRoot = running(pod(CLAIM, { security: { runAsUser: 0 } }));
  expect(alarmsOf(await withSpace({ free: 0, reserve: 5000 }, asRoot))).toEqual(['volume-full warning /data']);
});

it("passes an agent on the node's full disk", async () => {
  const described = { files: { '/var/log': directory() }, printed: { space: spaceLine({ free: 0 }) } };
  expect(alarmsOf(await probed([running(pod(hostPath('/var/log')))], described))).toEqual([]);
});

it.each([{ free: 0 }, { inodesFree: 0 }])('stops --path at %j, and gives the usage', async (room) => {
  const { paths, mounts } = await withSpace(room, undefined, { path: '/data/new' });
  expect(paths).toMatchObject([{ canWrite: 'no', help: expect.stringContaining('enlarge') }]);
  expect(paths[0].checks.at(-1)).toMatchObject({ check: 'space', verdict: 'no' });
  expect(mounts).toMatchObject([{ canWrite: 'no', usage: { capacityBytes: 102_400_000, inodes: 1000 } }]);
});

it.each([
  'FATAL: could not write to file "/data/wal/13": No space left on device',
  '# Write error saving DB on disk(fflush): No space left on device',
  'Error: ENOSPC: no space left on device, write',
])('believes the log without a probe: %s', async (log) => {
  expect(alarmsOf(await recorded([crashing(pod(NFS))], { log }))).toEqual(['volume-full error /data']);
});

it("blames the node's disk for a path in no volume, and nothing for the limit on watches", async () => {
  const judged = async (log) => alarmsOf(await recorded([crashing(pod(NFS))], { log }));
  expect(await judged('write /tmp/x: no space left on device')).toEqual(['volume-full error /tmp/x']);
  expect(await judged('inotify_add_watch /data: no space left on device')).toEqual([]);
});

it("uses the kubelet's statistics where no debug pod may run", async () => {
  const volume = [{ name: 'data', capacityBytes: 2 ** 30, availableBytes: 0, inodes: 10, inodesFree: 5 }];
  const texts = { '/stats/summary': JSON.stringify({ pods: [{ podRef: { uid: 'uid-web' }, volume }] }), '/log': '' };
  const server = await apiServer([node(), running(pod(CLAIM)), ...LOCAL], { texts });
  expect(alarmsOf(await server.report('audit', '-A'))).toEqual(['volume-full error /data']);
});

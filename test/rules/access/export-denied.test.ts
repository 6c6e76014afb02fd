import { expect, it } from 'vitest';
import { findingsOf, textOf } from '../support/findings.ts';
import { directory, mounted, processOf, ROOT_PROCESS } from '../support/node.ts';
import { bound, CLAIM, crashing, NFS, pod, refused, running, USER } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

const SHARE = { fileSystem: 'nfs4', source: 'nas:/export', device: '0:70' };
const AS_ROOT = { security: { runAsUser: 0 } };

/** `rootMay` is the server's answer on reading and writing. */
function onExport(saved, root, rootMay, { process = ROOT_PROCESS, log, share = SHARE } = {}) {
  const described = {
    files: { '/volumes/pv': root },
    mounts: [mounted('/volumes/pv', share)],
    inside: { mounts: [mounted('/data', share)], processes: [process] },
    printed: rootMay && { server_access: `0 ${rootMay}` },
  };
  return probed([saved, ...bound(NFS)], described, { log });
}

it.each([
  ['a trusting export', directory(), 'y y', [], 'rw yes'],
  ['a squashing export', directory(), 'y n', ['export-denied warning /data'], 'rw no'],
  ['a read-only export', directory(0o777), 'y n', ['export-denied warning /data'], 'ro no'],
  ['a server that was not asked', directory(0o777), undefined, [], 'rw unknown'],
])('judges root on %s', async (_, root, rootMay, findings, access) => {
  const report = await onExport(running(pod(CLAIM)), root, rootMay);
  expect(findingsOf(report)).toEqual(findings);
  expect(report.mounts.map(({ effective, canWrite }) => `${effective} ${canWrite}`)).toEqual([access]);
});

it.each([
  ['an EFS access point', directory(0o700, { uid: 50000, gid: 50000 }), 'y y', [], 'unknown'],
  ['the same, unasked', directory(0o700, { uid: 50000, gid: 50000 }), undefined, [], 'unknown'],
  ["root's directory on a squashing export", directory(), 'y n', ['access-denied warning /data'], 'no'],
  ['its own directory, where root may not write', directory(0o755, { uid: 1000 }), 'y n', [], 'unknown'],
  ['its own directory, where root may', directory(0o755, { uid: 1000 }), 'y y', [], 'yes'],
])('judges a user on %s', async (_, root, rootMay, findings, canWrite) => {
  const report = await onExport(running(pod(CLAIM)), root, rootMay, { process: processOf(1000) });
  expect(findingsOf(report)).toEqual(findings);
  expect(report.mounts).toMatchObject([{ canWrite }]);
  expect(report.unchecked.some(({ why }) => why.includes('server decides'))).toBe(canWrite === 'unknown');
});

it.each([
  [['rw'], []],
  [['rw', 'default_permissions'], ['access-denied warning /data']],
])('goes by the mode on FUSE only where the kernel does: %j', async (superOptions, findings) => {
  const share = { ...SHARE, fileSystem: 'fuse.s3fs', superOptions };
  const report = await onExport(running(pod(CLAIM)), directory(), undefined, { process: processOf(1000), share });
  expect(findingsOf(report)).toEqual(findings);
});

it.each([
  ['touch: /data/x: Permission denied', 'root_squash'],
  ["chown: changing ownership of '/data': Operation not permitted", 'set the owner on the server'],
  ['touch: /data/x: Read-only file system', 'exports it read-only'],
])('explains root\'s "%s"', async (log, text) => {
  const report = await onExport(crashing(pod(CLAIM, AS_ROOT)), directory(), 'y n', { log });
  expect(findingsOf(report)).toEqual(['export-denied error /data']);
  expect(textOf(report, 'export-denied')).toContain(text);
});

it.each([
  ['y n', 'export-denied error /data'],
  ['y y', 'write-failed error /data'],
])('names root_squash for the user of an image only where the server may squash: %s', async (rootMay, finding) => {
  const log = 'chown: /data: Operation not permitted';
  expect(findingsOf(await onExport(crashing(pod(CLAIM)), directory(), rootMay, { log }))).toEqual([finding]);
});

it("leaves a user's failed write to its own rule", async () => {
  const log = 'touch: /data/x: Permission denied';
  const report = await onExport(crashing(pod(CLAIM, { security: USER })), directory(), 'y y', { log });
  expect(findingsOf(report)).toEqual(['write-failed error /data']);
});

it('explains a subPath that the kubelet may not create', async () => {
  const message = 'failed to create subPath directory for volumeMount "data" of container "app"';
  const report = await onExport(refused(pod(CLAIM, { mount: { subPath: 'db' } }), message), directory(), 'y n');
  expect(findingsOf(report)).toEqual(['export-denied error /data']);
  expect(textOf(report, 'export-denied')).toContain('create db in the export');
});

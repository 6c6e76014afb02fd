import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, textOf, uncheckedOf } from '../support/findings.ts';
import { dead, directory, mounted } from '../support/node.ts';
import { hostPath, NFS, pod, running } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

const SAVED = running(pod(hostPath()));
const fuse = (point, device) => mounted(point, { fileSystem: 'fuse.s3fs', device });
const remountedAs = (device) =>
  probed([SAVED], {
    files: { '/srv/data': directory() },
    mounts: [fuse('/srv/data', device)],
    inside: { mounts: [fuse('/data', '0:70')] },
  });

it.each(['hangs', 'stale', 'disconnected'])('reports a mount that is dead: %s', async (symptom) => {
  const report = await probed([SAVED], { files: { '/srv/data': dead(symptom) }, inside: {} });
  expect(findingsOf(report)).toEqual(['dead-mount error /data']);
});

it('reports a stale NFS volume', async () => {
  const report = await probed([running(pod(NFS))], { files: { '/volumes/data': dead('stale') }, inside: {} });
  expect(textOf(report, 'dead-mount')).toContain('Stale file handle');
});

it('reports the old mount that a container keeps after the node has mounted anew', async () => {
  expect(findingsOf(await remountedAs('0:71'))).toEqual(['dead-mount error /data']);
});

it('passes a FUSE mount that answers', async () => {
  expect(findingsOf(await remountedAs('0:70'))).toEqual([]);
});

it('is unchecked without a probe', async () => {
  expect(uncheckedOf(await explainManifests([SAVED]), 'dead-mount')).toEqual(['probe-off']);
});

it('tells of one silent server once, and of a deleted directory on it apart', async () => {
  const saved = running(pod(NFS, { also: ['/b', '/c'].map((mountPath) => [NFS, { mountPath }]) }));
  const files = {
    '/volumes/data': dead('hangs'),
    '/volumes/other-0': dead('hangs'),
    '/volumes/other-1': dead('stale'),
  };
  const { findings } = await probed([saved], { files, inside: {} });
  expect(findings.map(({ message }) => message).sort()).toEqual([
    'the mount at /c is dead',
    'the server nas does not answer, so /data and /b hang',
  ]);
});

it('sends a disk that gives I/O errors to the kernel log, and not to a daemon', async () => {
  const report = await probed([SAVED], { files: { '/srv/data': dead('io-error') }, inside: {} });
  expect(report.findings).toMatchObject([{ nodeCommand: 'dmesg | tail -50' }]);
});

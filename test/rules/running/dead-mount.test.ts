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

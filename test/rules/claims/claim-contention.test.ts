import { expect, it } from 'vitest';
import { apiServer } from '../../support/api-server.ts';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, textOf } from '../support/findings.ts';
import { bound, CLAIM, event, named, pod, running, stuck, unscheduled } from '../support/objects.ts';
import { attachment, DELETING, DISK } from '../support/storage.ts';

const HOLDER = running(named('old', pod(CLAIM), 'node-2'));
const MULTI_ATTACH = event(
  'FailedAttachVolume',
  'Multi-Attach error for volume "pv" Volume is already used by pod(s) old',
);
const EXCLUDED = unscheduled(
  pod(CLAIM),
  '0/2 nodes are available: 2 node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode.',
);

it.each([
  ['Multi-Attach', [stuck(pod(CLAIM)), MULTI_ATTACH, ...bound(DISK)]],
  ['ReadWriteOncePod', [EXCLUDED, ...bound(DISK, ['ReadWriteOncePod'])]],
])('names the holder for %s', async (_, objects) => {
  const report = await explainManifests([...objects, HOLDER]);
  expect(findingsOf(report)).toEqual(['claim-contention error /data']);
  expect(textOf(report, 'claim-contention')).toContain('pod old on node-2');
});

it('points to the attachment where no pod holds the claim', async () => {
  const report = await explainManifests([stuck(pod(CLAIM)), MULTI_ATTACH, ...bound(DISK)]);
  expect(textOf(report, 'claim-contention')).toContain('volumeattachments');
});

it('passes once the volume is attached', async () => {
  const attached = event('SuccessfulAttachVolume', 'AttachVolume.Attach succeeded for volume "pv" ', 1);
  expect(findingsOf(await explainManifests([stuck(pod(CLAIM)), MULTI_ATTACH, attached, ...bound(DISK)]))).toEqual([]);
});

it('names an attachment that was left behind, and warns before it says how to remove it', async () => {
  const report = await (
    await apiServer([stuck(pod(CLAIM)), MULTI_ATTACH, ...bound(DISK), attachment('node-2', DELETING)])
  ).report('explain', 'web');
  expect(textOf(report, 'claim-contention')).toMatch(
    /attached to node-2.*corrupted.*kubectl patch volumeattachment csi-1/s,
  );
});

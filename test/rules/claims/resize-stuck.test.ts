import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, textOf } from '../support/findings.ts';
import { CLAIM, pod, running } from '../support/objects.ts';
import { claim, persistentVolume } from '../support/storage.ts';

const resized = (storage: string, type?: string) =>
  claim(
    { volumeName: 'pv' },
    { phase: 'Bound', capacity: { storage }, conditions: type && [{ type, status: 'True', message: 'disk is busy' }] },
  );

it.each([
  ['FileSystemResizePending', /restart the pod/],
  ['ControllerResizeError', /the driver says: disk is busy/],
  [undefined, /nothing has begun/],
])('tells the state %s', async (type, words) => {
  const report = await explainManifests([running(pod(CLAIM)), resized('500Mi', type), persistentVolume({}, 'Bound')]);
  expect(findingsOf(report)).toEqual(['resize-stuck warning /data']);
  expect(textOf(report, 'resize-stuck')).toMatch(words);
});

it('passes a claim that has more than it asked for', async () => {
  expect(
    findingsOf(await explainManifests([running(pod(CLAIM)), resized('2Gi'), persistentVolume({}, 'Bound')])),
  ).toEqual([]);
});

import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { alarmsOf } from '../../support/report.ts';
import { textOf, uncheckedOf } from '../support/findings.ts';
import { CLAIM, CONFIG, configMap, failedMount, pod, stuck, unscheduled } from '../support/objects.ts';
import { recorded } from '../support/recorded.ts';

const inCluster = (...objects) => recorded(objects, { complete: true });
const keyed = (key, optional?) => pod({ configMap: { name: 'config', optional, items: [{ key, path: 'a' }] } });

it.each([
  ['ConfigMap config', CONFIG],
  ['Secret keys', { secret: { secretName: 'keys' } }],
  ['Secret keys', { projected: { sources: [{ secret: { name: 'keys' } }] } }],
  ['claim data', CLAIM],
])('reports the absent %s (%#)', async (name, volume) => {
  const report = await inCluster(stuck(pod(volume)));
  expect(alarmsOf(report)).toEqual(['missing-source error /data']);
  expect(textOf(report, 'missing-source')).toContain(`${name} does not exist`);
});

it('reports an absent key, and suggests the one that is near', async () => {
  const report = await explainManifests([keyed('app.cnf'), configMap()]);
  expect(alarmsOf(report)).toEqual(['missing-source error /data']);
  expect(textOf(report, 'missing-source')).toContain('did you mean app.conf');
});

it("absorbs the kubelet's and the scheduler's complaints", async () => {
  for (const objects of [
    [stuck(pod(CONFIG)), failedMount('configmap "config" not found')],
    [unscheduled(pod(CLAIM), '0/1 nodes are available: persistentvolumeclaim "data" not found.')],
  ]) {
    expect(alarmsOf(await inCluster(...objects))).toEqual(['missing-source error /data']);
  }
});

it.each([
  ['an optional ConfigMap', [pod({ configMap: { name: 'config', optional: true } })]],
  ['an optional key', [keyed('other', true), configMap()]],
  ['a key in binaryData', [keyed('logo'), configMap([], { binaryData: { logo: '' } })]],
  [
    'a key in stringData',
    [
      pod({ secret: { secretName: 'keys', items: [{ key: 'a', path: 'a' }] } }),
      { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys' }, stringData: { a: 'b' } },
    ],
  ],
])('passes %s', async (_, objects) => {
  expect(alarmsOf(await inCluster(...objects))).toEqual([]);
});

it('leaves an object that is not among the files unchecked', async () => {
  const report = await explainManifests([pod(CONFIG)]);
  expect(alarmsOf(report)).toEqual([]);
  expect(uncheckedOf(report, 'missing-source')).toEqual(['not-in-files']);
});

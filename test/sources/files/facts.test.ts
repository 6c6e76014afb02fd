import { expect, test } from 'vitest';
import { podOf, specWith } from '../../support/admission.ts';
import { cli, explainManifests } from '../../support/cli.ts';
import { alarmsOf } from '../../support/report.ts';

const using = (source) =>
  podOf(specWith({ volumes: [{ name: 'data', ...source }], volumeMounts: [{ name: 'data', mountPath: '/data' }] }));
const core = (kind, body, metadata = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name: 'data', ...metadata },
  ...body,
});
const items = [{ key: 'wanted', path: 'a' }];
const CLAIM = { persistentVolumeClaim: { claimName: 'data' } };

test.for([{ configMap: { name: 'data' } }, { secret: { secretName: 'data' } }, CLAIM])(
  'what is not among the files is unchecked, not missing: %j',
  async (source) => {
    const stdin = [using(source)];
    const report = await explainManifests(stdin);
    expect(alarmsOf(report)).toEqual([]);
    expect(report.unchecked).toContainEqual(
      expect.objectContaining({ reason: 'not-in-files', rules: expect.arrayContaining(['missing-source']) }),
    );
    expect((await cli(['audit', '-f', '-', '--strict'], { stdin })).code).toBe(3);
  },
);

test.for([
  ['ConfigMap', 'data', { configMap: { name: 'data', items } }],
  ['Secret', 'stringData', { secret: { secretName: 'data', items } }],
])('the keys of a %s among the files are checked', async ([kind, field, source]) => {
  const alarmsWith = async (object) => alarmsOf(await explainManifests([using(source), object]));
  const lacking = { [field]: { other: 'a' } };
  expect(await alarmsWith(core(kind, { [field]: { wanted: 'a' } }))).toEqual([]);
  expect(await alarmsWith(core(kind, lacking))).toEqual(['missing-source error /data']);
  expect(await alarmsWith(core(kind, lacking, { namespace: 'other' }))).toEqual([]);
  expect(await alarmsWith({ ...core(kind, lacking), apiVersion: 'example.com/v1' })).toEqual([]);
});

test('a claim is followed to the PersistentVolume that is reserved for it', async () => {
  const { mounts } = await explainManifests([
    using(CLAIM),
    core('PersistentVolumeClaim', { spec: {} }),
    core('PersistentVolume', { spec: { claimRef: { name: 'data' }, hostPath: { path: '/srv' } } }, { name: 'disk' }),
  ]);
  expect(mounts).toMatchObject([{ persistentVolume: 'disk', hostPath: { path: '/srv', found: 'unknown' } }]);
});

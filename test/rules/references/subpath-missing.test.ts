import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { alarmsOf } from '../../support/report.ts';
import { findingsOf, textOf, uncheckedOf } from '../support/findings.ts';
import { CONFIG, configMap, crashing, pod, refused } from '../support/objects.ts';

const MISSING = ['subpath-missing error /data'];
const RENAMED = { configMap: { name: 'config', items: [{ key: 'app.conf', path: 'conf/main' }] } };
const withSubPath = (volume, subPath) => pod(volume, { mount: { subPath, readOnly: true } });
const withVariable = (container) => pod({ emptyDir: {} }, { mount: { subPathExpr: 'logs/$(POD)' }, container });

it.each([
  ['a mistyped key', CONFIG, 'app.cnf', 'app.conf'],
  ['a key that items renamed', RENAMED, 'app.conf', 'conf/main'],
])('reports %s, with no subpath-stale beside it', async (_, volume, subPath, meant) => {
  const report = await explainManifests([withSubPath(volume, subPath), configMap()]);
  expect(findingsOf(report)).toEqual(MISSING);
  expect(textOf(report, 'subpath-missing')).toContain(`set subPath: ${meant}`);
});

it.each([
  [CONFIG, 'app.conf'],
  [CONFIG, './app.conf'],
  [RENAMED, 'conf'],
  [{ emptyDir: {} }, 'anything'],
])('passes %j with the subPath %s', async (volume, subPath) => {
  expect(alarmsOf(await explainManifests([withSubPath(volume, subPath), configMap()]))).toEqual([]);
});

it.each([
  [[], MISSING],
  [[{ name: 'POD', value: '' }], MISSING],
  [[{ name: 'POD', value: 'a' }], []],
  [[{ name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }], []],
])('judges a subPathExpr with the environment %j', async (env, expected) => {
  expect(findingsOf(await explainManifests([withVariable({ env })]))).toEqual(expected);
});

it('leaves a variable that envFrom may set unchecked, until the kubelet refuses it', async () => {
  const manifest = withVariable({ envFrom: [{ configMapRef: { name: 'env' } }] });
  expect(uncheckedOf(await explainManifests([manifest]), 'subpath-missing')).toEqual(['unsupported']);
  expect(findingsOf(await explainManifests([refused(manifest, 'missing value for POD')]))).toEqual(MISSING);
});

it('is unchecked without the keys', async () => {
  expect(uncheckedOf(await explainManifests([withSubPath(CONFIG, 'a')]), 'subpath-missing')).toEqual(['not-in-files']);
});

it('is only a warning with no near miss, until the container fails', async () => {
  const manifest = withSubPath(CONFIG, 'extra.ini');
  expect(findingsOf(await explainManifests([manifest, configMap()]))).toEqual(['subpath-missing warning /data']);
  expect(findingsOf(await explainManifests([crashing(manifest), configMap()]), 'subpath-missing')).toEqual(MISSING);
});

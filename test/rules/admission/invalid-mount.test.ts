import { describe, expect, test } from 'vitest';
import { mounting, podOf, preset, savedPodOf, specWith, workloadOf } from '../../support/admission.ts';
import { explainManifests } from '../../support/cli.ts';
import { alarmsOf } from '../../support/report.ts';

const DATA = mounting('data', '/data');
const withMount = (mount, container = {}) =>
  specWith({ ...DATA, volumeMounts: [{ ...DATA.volumeMounts[0], ...mount }], ...container });
const withSource = (source) => specWith({ ...DATA, volumes: [{ name: 'data', ...source }] });
const invalid = async (objects, ...flags) =>
  (await explainManifests(objects, ...flags)).findings.filter(({ rule }) => rule === 'invalid-mount');
const NO_VOLUME = specWith({ volumeMounts: DATA.volumeMounts });

test.for([
  ['no volume named "dta"', withMount({ name: 'dta' }), withMount({})],
  [
    'two mounts at /data',
    specWith({ ...DATA, volumeMounts: [...DATA.volumeMounts, ...DATA.volumeMounts] }),
    withMount({}),
  ],
  ['must be relative', withMount({ subPath: '/a' }), withMount({ subPath: 'a' })],
  ['has a ".." in it', withMount({ subPath: 'a/../b' }), withMount({ subPath: 'a..b' })],
  [
    '644',
    withSource({ secret: { secretName: 'a', defaultMode: 644 } }),
    withSource({ secret: { secretName: 'a', defaultMode: 420 } }),
  ],
  ['has both', withSource({ emptyDir: {}, hostPath: { path: '/a' } }), withSource({})],
  [
    'only a privileged container',
    withMount({ mountPropagation: 'Bidirectional' }),
    withMount({ mountPropagation: 'Bidirectional' }, { securityContext: { privileged: true } }),
  ],
])('%s', async ([words, broken, sound]) => {
  expect(await invalid([podOf(broken)])).toMatchObject([
    { severity: 'error', container: 'app', path: '/data', message: expect.stringContaining(words) },
  ]);
  expect(await invalid([podOf(sound)])).toEqual([]);
});

test('a misspelt volume gets a suggestion', async () => {
  expect((await invalid([podOf(withMount({ name: 'date' }))]))[0].help).toContain('write "data"');
});

test('the version decides', async () => {
  const objects = [podOf(withMount({ mountPropagation: 'None' }))];
  expect(await invalid(objects, '--kube-version=1.10.0')).toHaveLength(1);
  expect(await invalid(objects)).toEqual([]);
});

test('a pod that exists has passed', async () => {
  expect(await invalid([savedPodOf(withMount({ subPath: 'a', subPathExpr: 'b' }))])).toEqual([]);
});

test('a volume from a preset serves a Pod, but not a Deployment, whose template is validated first', async () => {
  const data = preset('data', { volumes: DATA.volumes });
  expect(await invalid([data, podOf(NO_VOLUME)])).toEqual([]);
  expect(await invalid([data, workloadOf('Deployment', NO_VOLUME)])).toHaveLength(1);
});

describe("a custom resource's template", () => {
  const custom = (spec) => [workloadOf('StatefulSet', spec, { apiVersion: 'apps.example.com/v1' })];

  test.for([
    ['a volume', NO_VOLUME],
    ["a mount's name", withMount({ name: undefined })],
    ["a source's name", withSource({ secret: { defaultMode: 256 } })],
    ['a privilege', withMount({ mountPropagation: 'Bidirectional' })],
  ])('is unchecked where it lacks %s, which its operator may add', async ([, spec]) => {
    const report = await explainManifests(custom(spec));
    expect(alarmsOf(report)).toEqual([]);
    expect(report.unchecked).toContainEqual(
      expect.objectContaining({ rules: ['invalid-mount'], why: expect.stringContaining('its operator may add') }),
    );
  });

  test('is invalid where no addition can mend it', async () => {
    expect(await invalid(custom(withMount({ name: 'other', subPath: '../a' })))).toMatchObject([
      { message: expect.stringContaining('".."') },
    ]);
  });
});

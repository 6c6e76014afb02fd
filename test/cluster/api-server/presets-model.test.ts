import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { appliedPresetNames, applyPresets } from '../../../src/declared/presets/apply.ts';
import { MOUNTS, VARIABLES, VOLUMES } from '../../../src/declared/presets/merge.ts';
import { parseVersion } from '../../../src/shared/version.ts';
import { SOURCES } from '../../declared/validation-cases.ts';
import { dryRunner } from '../support/dry-run.ts';
import { eventually, startLab } from '../support/lab.ts';

const VERSION = '1.18.8';
let lab, api;
beforeAll(async () => {
  const apiserverFlags = ['--enable-admission-plugins=PodPreset', '--runtime-config=settings.k8s.io/v1alpha1=true'];
  lab = await startLab({ version: VERSION, apiserverFlags });
  api = dryRunner(lab);
});
afterAll(async () => {
  api?.close();
  await lab?.stop();
});

const podWith = (metadata, spec) => ({
  metadata: { name: 'a', ...metadata },
  spec: { automountServiceAccountToken: false, containers: [{ name: 'app', image: 'a' }], ...spec },
});

/** Creates the presets, and gives a function that dry-runs a pod among them. */
async function admitting(presets) {
  const namespace = await lab.namespace('presets');
  const last = { metadata: { name: 'last' }, spec: { selector: { matchLabels: { last: '' } }, env: [{ name: 'A' }] } };
  const typed = [...presets, last].map((preset) => ({
    apiVersion: 'settings.k8s.io/v1alpha1',
    kind: 'PodPreset',
    ...preset,
  }));
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: typed });
  await lab.kubectl(['create', '--validate=false', '--namespace', namespace, '--filename=-'], { input });
  const admit = (pod) => api.send(`/api/v1/namespaces/${namespace}/pods`, pod);
  await eventually(async () => {
    const { metadata } = await admit(podWith({ labels: { last: '' } }));
    expect(appliedPresetNames(metadata.annotations)).toContain('last');
  });
  return admit;
}

/** What presets can change, in an order that does not depend on theirs. */
function summary({ volumes = [], containers, initContainers = [] }) {
  return {
    volumes: volumes.map(VOLUMES.identity).sort(),
    containers: [...containers, ...initContainers].map(({ env = [], envFrom = [], volumeMounts = [] }) => ({
      env: env.map(VARIABLES.identity).sort(),
      envFrom: envFrom.map(({ configMapRef }) => configMapRef.name).sort(),
      mounts: volumeMounts.map(MOUNTS.identity).sort(),
    })),
  };
}

async function expectAgreement(admit, pod, presets) {
  const admitted = await admit(pod);
  const outcome = applyPresets(pod, presets, parseVersion(VERSION));
  const context = JSON.stringify({
    pod,
    presets: presets.filter(({ metadata }) => outcome.matched.includes(metadata.name)),
  });
  expect(admitted.message, context).toBeUndefined();
  expect.soft(outcome.applied, context).toEqual(appliedPresetNames(admitted.metadata.annotations));
  expect.soft(summary(outcome.spec), context).toEqual(summary(admitted.spec));
  // The stored pod, with its defaults, must lead to the same verdict as the written one.
  expect.soft(applyPresets(admitted, presets, parseVersion(VERSION)).applied, context).toEqual(outcome.applied);
  return outcome;
}

const oneOf = (...values) => fc.constantFrom(...values);
const mostly = (usual, ...odd) =>
  fc.oneof({ weight: 6, arbitrary: oneOf(usual) }, { weight: 1, arbitrary: oneOf(...odd) });
const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];
const volumes = fc
  .uniqueArray(
    fc.record({
      name: oneOf(...NAMES),
      source: mostly(
        { emptyDir: {} },
        {},
        { emptyDir: { medium: '' } },
        { emptyDir: { medium: 'Memory' } },
        { secret: { secretName: 's' } },
      ),
    }),
    { minLength: 1, maxLength: 2, selector: ({ name }) => name },
  )
  .map((list) => list.map(({ name, source }) => ({ name, ...source })));
const env = fc
  .array(
    fc.tuple(
      oneOf('A', 'B', 'C'),
      mostly({ value: 'x' }, {}, { value: '' }, { valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }),
    ),
    { maxLength: 1 },
  )
  .map((list) => list.map(([name, fields]) => ({ name, ...fields })));
const contents = (own) =>
  fc.record({
    env,
    envFrom: fc.array(
      oneOf({ name: 'a' }, { name: 'b' }, { name: 'a', optional: true }).map((configMapRef) => ({ configMapRef })),
      { maxLength: 1 },
    ),
    volumeMounts: fc.uniqueArray(
      fc
        .tuple(
          oneOf(...own),
          mostly(
            {},
            { readOnly: false },
            { readOnly: true },
            { mountPropagation: 'None' },
            { mountPath: '/a' },
            { mountPath: '/z' },
          ),
        )
        .map(([{ name }, fields]) => ({ name, mountPath: `/${name}`, ...fields })),
      { minLength: 1, maxLength: 2, selector: ({ mountPath }) => mountPath },
    ),
  });
const randomPreset = volumes.chain((own) => contents(own).map((fields) => ({ volumes: own, ...fields })));
const randomPod = volumes.chain((own) =>
  fc
    .tuple(
      fc.subarray([...Array(30).keys()], { maxLength: 2 }),
      mostly(
        {},
        { 'podpreset.admission.kubernetes.io/exclude': 'true' },
        { 'podpreset.admission.kubernetes.io/exclude': 'True' },
        { 'kubernetes.io/config.mirror': 'a' },
      ),
      contents(own),
      fc.array(contents(own), { maxLength: 1 }),
    )
    // A mirror pod may not use a Secret.
    .filter(([, annotations]) => !annotations['kubernetes.io/config.mirror'] || !JSON.stringify(own).includes('secret'))
    .map(([wanted, annotations, app, init]) =>
      podWith(
        { annotations, labels: Object.fromEntries(wanted.map((index) => [`p${index}`, 'yes'])) },
        {
          nodeName: 'node-1',
          volumes: own,
          containers: [{ name: 'app', image: 'a', ...app }],
          initContainers: init.map((fields) => ({ name: 'init', image: 'a', ...fields })),
        },
      ),
    ),
);

test('random pods come out of admission as the model says', async () => {
  const twice = { volumes: [{ name: 'z' }], volumeMounts: ['/x', '/y'].map((mountPath) => ({ name: 'z', mountPath })) };
  const presets = [twice, ...fc.sample(randomPreset, { seed: 6, numRuns: 29 })].map((spec, index) => {
    const key = `p${index}`;
    const selector =
      index % 2 ? { matchLabels: { [key]: 'yes' } } : { matchExpressions: [{ key, operator: 'Exists' }] };
    return { metadata: { name: key }, spec: { selector, ...spec } };
  });
  const admit = await admitting(presets);
  const outcomes = [];
  for (const pod of fc.sample(randomPod, { seed: 7, numRuns: 600 }))
    outcomes.push(await expectAgreement(admit, pod, presets));
  const conflicts = outcomes.flatMap((outcome) => outcome.conflicts);
  expect(outcomes.filter(({ applied }) => applied.length > 0).length).toBeGreaterThan(100);
  expect(new Set(conflicts.map(({ field }) => field)).size).toBe(4);
  expect(conflicts.some(({ preset, otherPreset }) => preset === otherPreset)).toBe(true);
});

test('volumes are compared after defaulting', async () => {
  const { ephemeral: _ephemeral, image: _image, projected: _projected, downwardAPI: _downward, ...known } = SOURCES;
  const field = (fieldRef) => ({
    downwardAPI: { items: [{ path: 'a', fieldRef: { fieldPath: 'metadata.name', ...fieldRef } }] },
  });
  const pairs = [
    ...Object.entries(known).map(([key, source]) => [{ [key]: source }, { [key]: source }]),
    [{ hostPath: { path: '/a' } }, { hostPath: { path: '/a', type: '' } }],
    [{ configMap: { name: 'a' } }, { configMap: { name: 'a', defaultMode: 420 } }],
    [{ configMap: { name: 'a' } }, { configMap: { name: 'a', defaultMode: 0 } }],
    [{ configMap: { name: 'a' } }, { configMap: { name: 'a', optional: false } }],
    [{ emptyDir: { sizeLimit: '1Gi' } }, { emptyDir: { sizeLimit: '2Gi' } }],
    [{ nfs: SOURCES.nfs }, { nfs: { ...SOURCES.nfs, readOnly: false } }],
    [{ csi: SOURCES.csi }, { csi: { ...SOURCES.csi, readOnly: false } }],
    [field({}), field({ apiVersion: 'v1' })],
    [{ projected: { sources: [field({})] } }, { projected: { defaultMode: 420, sources: [field({})] } }],
  ];
  const presets = pairs.map(([source], index) => ({
    metadata: { name: `p${index}` },
    spec: {
      selector: { matchLabels: { pair: `${index}` } },
      volumes: [{ name: 'v', ...source }],
      volumeMounts: [{ name: 'v', mountPath: '/v' }],
    },
  }));
  const admit = await admitting(presets);
  let conflicts = 0;
  for (const [index, [, source]] of pairs.entries()) {
    const pod = podWith({ labels: { pair: `${index}` } }, { volumes: [{ name: 'v', ...source }] });
    conflicts += (await expectAgreement(admit, pod, presets)).conflicts.length;
  }
  expect(conflicts).toBe(4);
});

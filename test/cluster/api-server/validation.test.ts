import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findViolations } from '../../../src/declared/validation/pod.ts';
import { parseVersion } from '../../../src/shared/version.ts';
import { IMAGE_SUB_PATH, INVALID, SOURCES, specWith, VALID } from '../../declared/validation-cases.ts';
import { dryRunner } from '../support/dry-run.ts';
import { startLab } from '../support/lab.ts';

const ODD_TEXTS = [undefined, '', 'A', 'a.b', '/a', '..', '../a', '..a', 'a/..', 'a/b', 'a:b', 'C:\\a', 'a'.repeat(65)];
const ODD_NUMBERS = [undefined, -1, 0, 255, 256, 511, 512, 599, 2 ** 31 - 1];
const QUANTITIES = [undefined, '0', '-1', '1Ki'];

/** Every value that differs from `value` in one field. */
function variantsOf(value, key = '') {
  if (typeof value === 'string') return key === 'storage' || key === 'sizeLimit' ? QUANTITIES : ODD_TEXTS;
  if (typeof value === 'number') return ODD_NUMBERS;
  if (typeof value === 'boolean') return [!value];
  const changed = Object.entries(value).flatMap(([name, child]) =>
    variantsOf(child, name).map((variant) =>
      Array.isArray(value)
        ? value.toSpliced(Number(name), 1, ...(variant === undefined ? [] : [variant]))
        : { ...value, [name]: variant },
    ),
  );
  return [undefined, ...changed];
}

const oneOf = (...values) => fc.constantFrom(...values);
const rarely = (usual, ...odd) =>
  fc.oneof({ weight: 9, arbitrary: oneOf(...usual) }, { weight: 1, arbitrary: oneOf(...odd) });
const name = rarely(['a', 'b', 'c'], 'd', '', 'A');
const path = rarely(['/a', '/a/', '/b', '/c', '/d', 'e', 'C:\\f'], '', '/a/../b');
const subPath = rarely([undefined, undefined, undefined, '', 'a'], '/a', '..', 'a/../b', '..a', '$(A)');
const container = fc.record({
  image: oneOf('busybox:1.37'),
  securityContext: oneOf(undefined, { privileged: true }, { privileged: false }),
  volumeMounts: fc.array(
    fc.record({
      name,
      mountPath: path,
      subPath,
      subPathExpr: subPath,
      readOnly: oneOf(undefined, true, true, false),
      mountPropagation: rarely([undefined, undefined, 'None', 'HostToContainer'], 'Bidirectional', '', 'none'),
      recursiveReadOnly: rarely([undefined, undefined, 'Disabled'], 'Enabled', 'IfPossible', ''),
    }),
    { maxLength: 2 },
  ),
  volumeDevices: fc.oneof(oneOf([]), oneOf([]), fc.array(fc.record({ name, devicePath: path }), { maxLength: 2 })),
});
const sourceOf = (...keys) => Object.fromEntries(keys.map((key) => [key, SOURCES[key]]));
const source = rarely(
  [{}, ...['persistentVolumeClaim', 'persistentVolumeClaim', 'hostPath', 'configMap'].map((key) => sourceOf(key))],
  sourceOf('emptyDir', 'secret'),
  sourceOf('nfs'),
);
const randomSpec = fc
  .tuple(source, source, source, container, fc.array(container, { maxLength: 1 }))
  .map(([a, b, c, app, init]) => ({
    volumes: Object.entries({ a, b, c }).map(([volume, fields]) => ({ name: volume, ...fields })),
    containers: [{ name: 'app', ...app }],
    initContainers: init.map((fields) => ({ name: 'init', ...fields })),
  }));

const GATES = 'ImageVolume=true,ClusterTrustBundle=true,ClusterTrustBundleProjection=true';

describe.each([
  ['1.34.3', [`--feature-gates=${GATES},PodCertificateRequest=true`]],
  ['1.32.3', [`--feature-gates=${GATES}`]],
  ['1.18.8', []],
])('the API server of %s', (version, apiserverFlags) => {
  let lab, api, pods;
  beforeAll(async () => {
    lab = await startLab({ version, apiserverFlags });
    api = dryRunner(lab);
    pods = `/api/v1/namespaces/${await lab.namespace('validation')}/pods`;
  });
  afterAll(async () => {
    api?.close();
    await lab?.stop();
  });

  /** Expects the same verdict on each spec, and gives the count of those that were refused. */
  async function compare(specs, send = (spec) => api.send(pods, { metadata: { name: 'a' }, spec })) {
    const differences = [];
    let refused = 0;
    for (const spec of JSON.parse(JSON.stringify(specs))) {
      const reply = await send({ ...spec, automountServiceAccountToken: false });
      const ours = findViolations(spec, parseVersion(version)).map(({ message }) => message);
      if (reply.kind === 'Status') refused++;
      const agrees = reply.kind === 'Status' ? reply.code === 422 && ours.length > 0 : ours.length === 0;
      if (!agrees) differences.push(`${JSON.stringify(spec)}\nwe: ${ours.join('; ')}\nserver: ${reply.message}`);
    }
    expect(differences.join('\n\n')).toBe('');
    return refused;
  }

  test('agrees on the table of cases', async () => {
    const specs = [...VALID.map(([, spec]) => spec), ...INVALID.map(([spec]) => spec), IMAGE_SUB_PATH];
    expect(await compare(specs)).toBeGreaterThan(40);
  });

  test('agrees on every volume source with one field changed', async () => {
    const specs = Object.entries(SOURCES).flatMap(([key, value]) =>
      variantsOf(value).map((variant) => specWith({ volumes: [{ name: 'data', [key]: variant }] })),
    );
    expect(await compare(specs)).toBeGreaterThan(300);
  });

  test('agrees on random mounts and devices', async () => {
    const refused = await compare(fc.sample(randomSpec, { seed: 5, numRuns: 600 }));
    expect(Math.min(refused, 600 - refused)).toBeGreaterThan(150);
  });

  test.skipIf(version === '1.18.8')('agrees on ephemeral containers', async () => {
    const base = specWith({ schedulerName: 'none', automountServiceAccountToken: false });
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'target' }, spec: base };
    await lab.apply(pods.split('/')[4], pod);
    const specs = [{}, { subPath: 'a' }, { subPathExpr: 'a' }, { name: 'absent' }].map((fields) => ({
      ...base,
      ephemeralContainers: [
        { name: 'debug', image: 'a', volumeMounts: [{ name: 'data', mountPath: '/a', ...fields }] },
      ],
    }));
    expect(
      await compare(specs, (spec) => api.send(`${pods}/target/ephemeralcontainers`, { ...pod, spec }, 'PUT')),
    ).toBe(3);
  });
});

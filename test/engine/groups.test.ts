import { expect, it } from 'vitest';
import fc from 'fast-check';
import { cli, explainManifests } from '../support/cli.ts';
import { parseReport } from '../support/report.ts';
import {
  bound,
  CLAIM,
  CONFIG,
  configMap,
  crashing,
  hostPath,
  NFS,
  node,
  pod,
  replica,
  ROOT_ONLY,
  running,
  stuck,
  withStatus,
} from '../rules/support/objects.ts';

const SHAPES = [
  pod(CONFIG, { mount: { subPath: 'app.conf' } }),
  pod(ROOT_ONLY),
  pod(CLAIM),
  pod({ image: { reference: 'models:1' } }),
  pod(hostPath(), { mount: { readOnly: true, recursiveReadOnly: 'IfPossible' } }),
  pod({ emptyDir: {} }, { mount: { mountPath: '/bin' } }),
];
const STATES = [
  (base) => running(base),
  (base) => running(base, { state: { running: { startedAt: '2024-07-01T00:00:00Z' } } }),
  (base) => running(base, { user: { linux: { uid: 1000, gid: 1000 } } }),
  (base) => withStatus(base, 'Pending', { state: { waiting: { reason: 'ErrImagePull' } } }),
  (base) => crashing(base, 127),
  (base) => stuck(base),
];
const NODES = [
  { version: 'v1.9.3' },
  { version: 'v1.34.3' },
  { version: 'v1.35.0' },
  { version: 'v1.35.0', runtime: 'containerd://1.7.2' },
  { version: 'v1.35.0', status: { runtimeHandlers: [{ name: '', features: { recursiveReadOnlyMounts: true } }] } },
  undefined,
];
const managedFields = [{ time: '2024-06-01T00:00:00Z', fieldsV1: { 'f:data': {} } }];
const SOURCES = [
  configMap(['app.conf'], { metadata: { name: 'config', managedFields } }),
  ...bound(NFS, ['ReadOnlyMany']),
];

it('reports the same of replicas in groups as of each by itself', async () => {
  const replicas = fc.array(fc.tuple(fc.constantFrom(...STATES), fc.constantFrom(...NODES)), {
    minLength: 4,
    maxLength: 10,
  });
  const property = fc.asyncProperty(fc.constantFrom(...SHAPES), replicas, async (shape, drawn) => {
    const pods = drawn.map(([inState], index) => inState(replica(index, shape)));
    const nodes = drawn.flatMap(([, kind], index) => (kind ? node({ ...kind, name: `node-${index}` }) : []));
    const stdin = [...pods, ...nodes, ...SOURCES];
    const audit = parseReport(await cli(['audit', '-f', '-', '-o', 'json'], { stdin }));
    expect(audit.summary.pods).toBe(pods.length);
    const explained = await explainManifests(stdin);
    // The entries without a rule give the reasons for the table, which only explain has.
    const unchecked = explained.unchecked.filter(({ rules }) => rules.length > 0);
    const summary = { ...explained.summary, unchecked: unchecked.length };
    expect(audit).toEqual({ ...explained, summary, unchecked, mounts: [] });
  });
  await fc.assert(property, { seed: 1, numRuns: 40, endOnFailure: true });
});

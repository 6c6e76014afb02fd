import fc from 'fast-check';
import { expect } from 'vitest';
import { crashing, node, running, stuck } from './objects.ts';
import { replay, reportOf } from './recorded.ts';

const OWNER = { apiVersion: 'apps/v1', kind: 'DaemonSet', uid: 'agent', controller: true };
const STATES = [
  (base) => (base.status ? base : running(base)),
  (base) => running(base),
  (base) => running(base, { state: { running: { startedAt: '2024-07-01T00:00:00Z' } } }),
  (base) => running(base, { user: { linux: { uid: 1000, gid: 1000 } } }),
  (base) => crashing(base),
  (base) => stuck(base),
];
/** The fixture's own node, and others that differ in one way each. */
const NODES = [undefined, 'same', 'old', 'other-runtime', 'labelled', 'unknown'];
const OTHER_NODES = [
  node({ name: 'same' }),
  node({ name: 'old', version: 'v1.9.3' }),
  node({ name: 'other-runtime', runtime: 'cri-o://1.30.0' }),
  { ...node(), metadata: { name: 'labelled', labels: { 'kubernetes.io/hostname': 'labelled', zone: 'b' } } },
];

function replicaOf(base, inState, nodeName: string | undefined, index: number) {
  const name = `${base.metadata.name}-${index}`;
  const metadata = { ...base.metadata, name, ownerReferences: [{ ...OWNER, name: base.metadata.name }] };
  const spec = { ...base.spec, nodeName: nodeName ?? base.spec.nodeName };
  return JSON.parse(
    JSON.stringify(inState({ ...base, metadata, spec })).replaceAll(/(containerd:\/\/)/g, `$1${index}-`),
  );
}

/** `audit` checks one replica for all that are alike, and `explain` checks each. */
export async function holdAuditToExplain(fixtures: { objects: any[]; recording: any }[]) {
  const isPod = ({ kind, spec }) => kind === 'Pod' && spec?.containers;
  const withPods = fixtures.filter(({ objects }) => objects.some(isPod));
  if (withPods.length === 0) return;
  const replicas = fc.array(fc.tuple(fc.constantFrom(...STATES), fc.constantFrom(...NODES)), {
    minLength: 3,
    maxLength: 6,
  });
  const property = fc.asyncProperty(fc.constantFrom(...withPods), replicas, async ({ objects, recording }, drawn) => {
    const copies = objects
      .filter(isPod)
      .flatMap((base) => drawn.map(([inState, name], index) => replicaOf(base, inState, name, index)));
    const all = [...objects.filter((object) => !isPod(object)), ...copies, ...OTHER_NODES];
    const plain = { ...recording, path: undefined };
    const [audit, explain] = [await reportOf(replay(all, plain, false)), await reportOf(replay(all, plain))];
    expect(audit.findings).toEqual(explain.findings);
    expect(audit.unchecked.filter(({ rules }) => rules.length > 0)).toEqual(
      explain.unchecked.filter(({ rules }) => rules.length > 0),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 12, endOnFailure: true });
}

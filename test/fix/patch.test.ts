import { expect, it } from 'vitest';
import { MERGE_KEYS, objectWith, patchBetween } from '../../src/fix/patch.ts';
import { planFix } from '../../src/fix/plan.ts';
import { unrevised, withSettings, withVariable } from '../../src/remedies/revision.ts';
import { directory, socket } from '../rules/support/node.ts';
import { bound, CLAIM, CONFIG, configMap, crashing, hostPath, NFS, pod } from '../rules/support/objects.ts';
import { ROOT_ONLY, running, stuck, USER } from '../rules/support/objects.ts';
import { replay } from '../rules/support/recorded.ts';

const plain = (value) => JSON.parse(JSON.stringify(value));

/** A strategic merge, as far as the patches use it. The cluster tests apply them with kubectl. */
function apply(object, patch) {
  const result = { ...object };
  for (const [field, change] of Object.entries<any>(patch)) {
    const key = MERGE_KEYS.get(field);
    if (field.startsWith('$')) continue;
    if (change === null) delete result[field];
    else if (key) result[field] = mergeList(object?.[field] ?? [], change, key, patch[`$setElementOrder/${field}`]);
    else result[field] = change.constructor === Object ? apply(object?.[field], change) : change;
  }
  return result;
}

function mergeList(items, changes, key, order) {
  const find = (list, id) => list.find((item) => item[key] === id);
  const ids = new Set((order ?? [...items, ...changes]).map((item) => item[key]));
  const kept = [...ids].filter((id) => find(changes, id)?.$patch !== 'delete');
  return kept.map((id) => apply(find(items, id), find(changes, id) ?? {}));
}

function expectRoundTrip(target, revision, patch) {
  const before = plain(objectWith(target, { spec: target.spec }));
  expect(apply(before, plain(patch.body))).toEqual(plain(objectWith(target, revision)));
}

const onNode = (files) => ({ nodes: { 'node-1': { files } } });
const LOCKED = { container: { securityContext: { readOnlyRootFilesystem: true } } };
const INIT = { initContainers: [{ name: 'first', image: 'app:1' }] };

it.each<[string, object[], object]>([
  ['a copy', [pod(CONFIG, { mount: { readOnly: false }, spec: INIT })], {}],
  ['octal modes', [pod({ secret: { secretName: 'keys', defaultMode: 400 } })], {}],
  ['a subPath', [pod(CONFIG, { mount: { subPath: 'app.cnf' } }), configMap()], {}],
  ['a group that may read', [pod(ROOT_ONLY, { security: USER })], {}],
  ['a read-only mount', [pod(CLAIM), ...bound(NFS, ['ReadOnlyMany'])], {}],
  ['scratch space', [crashing(pod(CONFIG, LOCKED))], { log: 'mkdir /tmp/x: read-only file system' }],
  ["a host path's type", [stuck(pod(hostPath('/run/a.sock', 'File')))], onNode({ '/run/a.sock': socket() })],
  [
    'an fsGroup',
    [running(pod(CLAIM, { security: USER })), ...bound({ local: { path: '/srv/data' } })],
    onNode({ '/srv/data': directory() }),
  ],
])('gets the revision by applying the patch for %s', async (_, objects, recording) => {
  const { diagnoses, settle } = await replay(objects, recording);
  const alarms = diagnoses.filter(({ severity }) => severity !== 'info');
  const { change, mended } = await settle(() => planFix(alarms, { copyImage: 'busybox' }));
  expect(mended).toHaveLength(1);
  expectRoundTrip(change!.target, change!.revision, change!.patch);
});

const STRATEGY = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1 } };
const TARGET: any = {
  spec: pod(CONFIG).spec,
  specPath: ['spec', 'template', 'spec'],
  settings: { strategy: STRATEGY },
};
const START = unrevised(TARGET.spec);
const withApp = (change) => ({
  ...START,
  spec: { ...START.spec, containers: [{ ...START.spec.containers[0], ...change }] },
});

it.each([
  ['a variable', withVariable(START, 'app', { name: 'DIR', value: '/data/db' }, 'why')],
  ["a container's securityContext", withApp({ securityContext: { capabilities: { add: ['CHOWN'] } } })],
  ['a mount that moves', withApp({ volumeMounts: [{ name: 'data', mountPath: '/elsewhere' }] })],
  ["a workload's own field", withSettings(START, { strategy: { type: 'Recreate' } }, 'why')],
])('covers %s', (_, revision) => {
  expectRoundTrip(TARGET, revision, patchBetween(TARGET, revision));
});

it('counts no finding as mended by a remedy that changes nothing', async () => {
  const { diagnoses } = await replay([pod(CONFIG)], {});
  const idle = { ...diagnoses[0], remedy: { stage: 'volumes', apply: (revision) => revision } } as const;
  expect(planFix([idle], { copyImage: 'busybox' })).toMatchObject({ mended: [], left: [{ diagnosis: idle }] });
});

import { it } from 'vitest';
import { textOf } from '../../rules/support/findings.ts';
import { alarmsOf } from '../../support/report.ts';
import { sharedLab } from '../support/lab.ts';
import { boundClaim, podWith, testSpace } from '../support/pods.ts';
import { workload } from '../support/workloads.ts';

const lab = sharedLab();
const CLAIM = { persistentVolumeClaim: { claimName: 'data' } };
const claimOf = (storageClassName?: string) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data' },
  spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});
const classOf = (name: string, rest: object = {}) => ({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name },
  provisioner: 'absent.csi.invalid',
  ...rest,
});

it.concurrent.for([
  ['no class', () => undefined, 'it names no class, and the cluster has no default'],
  ['a misspelt class', (name) => `${name}s`, 'did you mean NAME?'],
  ['a provisioner that does not run', (name) => name, 'its provisioner absent.csi.invalid does not answer'],
] as const)('explains a claim with %s', async ([, className, words], context) => {
  const space = await testSpace(lab, context);
  await space.apply([classOf(space.namespace), claimOf(className(space.namespace)), podWith('web', CLAIM)]);
  await space.event(/unbound immediate/);
  const report = await space.explain('web');
  context.expect(alarmsOf(report)).toEqual(['claim-unbound error /data']);
  context.expect(textOf(report, 'claim-unbound')).toContain(words.replace('NAME', space.namespace));
});

it.concurrent('is quiet about a claim that waits for its first pod', async (context) => {
  const space = await testSpace(lab, context);
  await space.apply([
    classOf(space.namespace, { volumeBindingMode: 'WaitForFirstConsumer' }),
    claimOf(space.namespace),
  ]);
  await space.event(/waiting for first consumer/);
  context.expect(alarmsOf(await space.audit())).toEqual([]);
});

it.concurrent("names the quota that keeps a StatefulSet's claim from being made", async (context) => {
  const space = await testSpace(lab, context);
  const hard = { persistentvolumeclaims: '0' };
  await space.apply({ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'tight' }, spec: { hard } });
  await space.quotaCounted();
  await space.apply([
    workload('StatefulSet', 'db', { spec: { volumeClaimTemplates: [claimOf('')] } }),
    podWith('web', CLAIM),
  ]);
  await space.event(/exceeded quota/);
  await space.unschedulable('web');
  const report = await space.audit();
  context.expect(report.summary.error).toBe(2);
  context.expect(textOf(report, 'claim-unbound')).toContain('it would exceed a quota');
  context.expect(textOf(report, 'missing-source')).toContain('ResourceQuota tight is used up');
});

it.concurrent('finds a resize that nothing carries out', async (context) => {
  const space = await testSpace(lab, context);
  const { namespace } = space;
  const csi = { driver: 'absent.csi.invalid', volumeHandle: namespace };
  const [volume, claim] = boundClaim(namespace, 'data', { csi, storageClassName: namespace });
  await space.start(classOf(namespace, { allowVolumeExpansion: true }), volume, claim);
  await space.kubectl('patch', 'pvc/data', '-p', '{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}');
  await space.event(/external controller to expand/i);
  context
    .expect(textOf(await space.explain('pvc/data'), 'resize-stuck'))
    .toContain('has 1Gi of the 2Gi that it asks for: nothing has begun');
});

it.concurrent("mends the class in a StatefulSet's template as its note says", async (context) => {
  const space = await testSpace(lab, context);
  const { namespace } = space;
  const source = { hostPath: { path: space.directory }, storageClassName: namespace, claimRef: undefined };
  const [volume] = boundClaim(namespace, 'data', source);
  const setOf = (className: string) => {
    const set = workload('StatefulSet', 'db', { spec: { volumeClaimTemplates: [claimOf(className)] }, podSpec: {} });
    set.spec.template.spec.volumes = [];
    return set;
  };
  await space.apply([volume, setOf(`${namespace}s`)]);
  await space.event(/unbound immediate/);
  const advice = textOf(await space.explain('sts/db'), 'claim-unbound');
  context.expect(advice).toContain('delete the set with --cascade=orphan');

  await space.kubectl('delete', 'sts/db', '--cascade=orphan');
  await space.apply(setOf(namespace));
  // Both come back under the same names, and kubectl can then wait for the new ones to go.
  await space.kubectl('delete', 'pvc/data-db-0', 'pod/db-0', '--wait=false');
  await space.kubectl('wait', 'sts/db', '--for=jsonpath={.status.readyReplicas}=1', '--timeout=360s');
  context.expect(alarmsOf(await space.explain('sts/db', '--probe=never'))).toEqual([]);
});

import { it } from 'vitest';
import { textOf } from '../../rules/support/findings.ts';
import { alarmsOf } from '../../support/report.ts';
import { commandsIn, paste } from '../support/hints.ts';
import { eventually, sharedLab } from '../support/lab.ts';
import { boundClaim, podWith, testSpace } from '../support/pods.ts';
import { deploy } from '../support/programs.ts';

const lab = sharedLab();
const CLAIM = { persistentVolumeClaim: { claimName: 'data' } };

/** A volume and a claim that have only their class to find each other by. */
function unbound(namespace: string, change: object = {}) {
  const [volume, claim]: any[] = boundClaim(namespace, 'data', {
    hostPath: { path: `/srv/${namespace}` },
    storageClassName: namespace,
    claimRef: undefined,
    ...change,
  });
  return [volume, { ...claim, spec: { ...claim.spec, volumeName: undefined } }];
}

it.concurrent.for([
  ['size', { capacity: { storage: '1G' } }],
  ['access mode', { accessModes: ['ReadOnlyMany'] }],
  ['volume mode', { volumeMode: 'Block' }],
] as const)('names the %s of the nearest volume', async ([aspect, change], context) => {
  const space = await testSpace(lab, context);
  await space.apply(unbound(space.namespace, change));
  await eventually(async () =>
    context.expect(await space.kubectl('get', 'events')).toMatch(/persistentvolumeclaim\/data/),
  );
  const report = await space.audit();
  context.expect(alarmsOf(report)).toEqual([context.expect.stringMatching(/^claim-unbound error/)]);
  context.expect(textOf(report, 'claim-unbound')).toContain(`does not fit in its ${aspect}`);
});

it.concurrent('hands a released volume over with the command that it prints', async (context) => {
  const space = await testSpace(lab, context);
  const [volume, claim] = unbound(space.namespace);
  await space.apply([volume, claim]);
  await space.reaches('pvc/data', 'Bound');
  await space.kubectl('delete', 'pvc/data');
  await space.reaches(`pv/${volume.metadata.name}`, 'Released');
  await space.apply(claim);

  const [cure] = commandsIn(textOf(await space.explain('pvc/data'), 'claim-unbound'));
  context.expect(cure).toMatch(/^kubectl patch pv /);
  context.expect(await paste(lab, cure)).toMatchObject({ code: 0 });
  await space.reaches('pvc/data', 'Bound');
  context.expect(alarmsOf(await space.explain('pvc/data'))).toEqual([]);
});

it.concurrent('names a node that is gone', async (context) => {
  const space = await testSpace(lab, context);
  await space.start(...boundClaim(space.namespace, 'data', { local: { path: space.directory } }, { node: 'node-9' }));
  await space.apply(podWith('web', CLAIM));
  await space.event(/affinity/);
  context.expect(textOf(await space.explain('web'), 'volume-unreachable')).toContain('node-9, which is gone');
});

it.concurrent('names the pod that holds a deleted claim', async (context) => {
  const space = await testSpace(lab, context);
  await space.start(
    ...boundClaim(space.namespace, 'data', { hostPath: { path: space.directory } }),
    podWith('web', CLAIM),
  );
  await space.kubectl('delete', 'pvc/data', '--wait=false');
  context
    .expect(textOf(await space.explain('pvc/data', '--probe=never'), 'claim-terminating'))
    .toContain('pod web uses it');
});

it.concurrent('ends a rolling update that waits for its own claim', async (context) => {
  const app = await deploy(lab, context, 'busybox:1.37', { claimAt: '/data', accessModes: ['ReadWriteOncePod'] });
  await app.works('echo kept >/data/file');
  await app.kubectl('rollout', 'restart', 'deploy/it');
  await app.event(/ReadWriteOncePod/);
  context.expect(alarmsOf(await app.explain('--probe=never'))).toEqual(['claim-contention error /data']);
  await app.kubectl('patch', 'deploy/it', '--patch', (await app.fix()).stdout);
  await app.kubectl('rollout', 'status', 'deploy/it', '--timeout=240s');
  context.expect(await app.works('cat /data/file')).toBe('kept\n');
});

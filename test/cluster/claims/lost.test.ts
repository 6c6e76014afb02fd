import { it, type TestContext } from 'vitest';
import { textOf } from '../../rules/support/findings.ts';
import { alarmsOf } from '../../support/report.ts';
import { commandsIn, paste } from '../support/hints.ts';
import { sharedLab } from '../support/lab.ts';
import { boundClaim, testSpace } from '../support/pods.ts';

const lab = sharedLab();

/** A Lost claim, beside a Pending one that would take its volume if that were free. */
async function lostClaim(context: TestContext) {
  const space = await testSpace(lab, context);
  const { namespace, directory } = space;
  const source = { hostPath: { path: directory }, storageClassName: namespace };
  const [volume, claim]: any[] = boundClaim(namespace, 'data', source);
  await space.start(volume, claim);
  await space.apply({ ...claim, metadata: { name: 'rival' }, spec: { ...claim.spec, volumeName: undefined } });
  await space.kubectl('delete', 'pv', volume.metadata.name, '--wait=false');
  await space.kubectl('patch', 'pv', volume.metadata.name, '-p', '{"metadata":{"finalizers":null}}');
  await space.reaches('pvc/data', 'Lost');

  return {
    space,
    advice: async () => textOf(await space.explain('pvc/data'), 'claim-lost'),
    recreate: (claimRef: object) => space.apply({ ...volume, spec: { ...volume.spec, claimRef } }),
    expectMended: async () => {
      await space.reaches('pvc/data', 'Bound');
      context.expect(alarmsOf(await space.explain('pvc/data'))).toEqual([]);
      context.expect(await space.kubectl('get', 'pvc/rival', '-o', 'jsonpath={.status.phase}')).toBe('Pending');
    },
  };
}

it.concurrent('gets a deleted volume back with the claimRef that it prints', async (context) => {
  const { advice, recreate, expectMended } = await lostClaim(context);
  const [, claimRef] = /with claimRef: (\{.*\})/.exec(await advice())!;
  await recreate(JSON.parse(claimRef));
  await expectMended();
});

it.concurrent.for([
  ['no uid', undefined, 'Available', "lacks the claim's uid"],
  ['the uid from before a restore', 'a0a0a0a0-0000-4000-8000-000000000000', 'Released', 'an earlier claim'],
] as const)('mends a claimRef with %s by the command that it prints', async ([, uid, phase, cause], context) => {
  const { space, advice, recreate, expectMended } = await lostClaim(context);
  await recreate({ namespace: space.namespace, name: 'data', uid });
  await space.reaches(`pv/${space.namespace}-data`, phase);
  const text = await advice();
  context.expect(text).toContain(cause);
  const [cure] = commandsIn(text);
  context.expect(cure).toMatch(/^kubectl patch pv /);
  context.expect(await paste(lab, cure)).toMatchObject({ code: 0 });
  await expectMended();
});

import { beforeAll, it } from 'vitest';
import { startDriver } from '../../lab/csi/start.ts';
import { textOf } from '../../rules/support/findings.ts';
import { alarmsOf } from '../../support/report.ts';
import { sharedLab } from '../support/lab.ts';
import { boundClaim, onNode, podWith, testSpace } from '../support/pods.ts';

const lab = sharedLab();
const driver = `d${process.pid}.csi.invalid`;
const small = `s${process.pid}.csi.invalid`;
const using = (name: string, spec = {}) => podWith(name, { persistentVolumeClaim: { claimName: name } }, { spec });
const volumeOf = (namespace: string, name: string, of = driver, node = 'node-1') =>
  boundClaim(namespace, name, { csi: { driver: of, volumeHandle: `${name}-${namespace}` } }, { node });

beforeAll(async () => {
  await startDriver(lab, driver);
  await startDriver(lab, small, { mostVolumes: 1 });
});

it.concurrent.for([
  ['mount', []],
  ['bind', []],
  ['pretend', ['not-mounted error /data']],
] as const)('judges a driver that is told to %s', async ([name, alarms], context) => {
  const space = await testSpace(lab, context);
  await space.start(...volumeOf(space.namespace, name), using(name));
  context.expect(alarmsOf(await space.explain(name))).toEqual(alarms);
});

it.concurrent.for([
  ['fail', 'node-1', 'the driver says: the array has no such disk'],
  ['hang', 'node-1', 'does not answer'],
  ['mount', 'node-2', 'it is on node-1, and not on node-2'],
])('explains a driver that is told to %s on %s', async ([name, node, words], context) => {
  const space = await testSpace(lab, context);
  await space.start(...volumeOf(space.namespace, name, driver, node), using(name, onNode(node)));
  const report = await space.explain(name, '--probe=never');
  context.expect(alarmsOf(report)).toEqual(['driver-unavailable error /data']);
  context.expect(textOf(report, 'driver-unavailable')).toContain(words);
});

it.concurrent("names the driver's limit of volumes", async (context) => {
  const space = await testSpace(lab, context);
  const { namespace } = space;
  await space.start(...volumeOf(namespace, 'mount', small), ...volumeOf(namespace, 'bind', small), using('mount'));
  await space.apply(using('bind'));
  await space.unschedulable('bind');
  context.expect(textOf(await space.explain('bind'), 'volume-limit')).toContain('node-1 takes 1');
});

import { expect, it } from 'vitest';
import { textOf, uncheckedOf } from '../../rules/support/findings.ts';
import { bound, CLAIM, event, named, node, pod, running, stuck } from '../../rules/support/objects.ts';
import { recorded } from '../../rules/support/recorded.ts';
import { DISK } from '../../rules/support/storage.ts';
import { explainManifests } from '../../support/cli.ts';

const level = (text, seLinuxChangePolicy?) => ({ seLinuxOptions: { level: text }, seLinuxChangePolicy });
const [ONE, TWO] = [level('s0:c1,c2'), level('s0:c3,c4')];
const RECURSIVE = level('s0:c1,c2', 'Recursive');
const driver = (seLinuxMount, name = DISK.csi.driver) => ({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'CSIDriver',
  metadata: { name },
  spec: { seLinuxMount },
});
const STORAGE = [...bound(DISK, ['ReadWriteMany']), driver(true)];
const user = (name, security, nodeName?) => named(name, pod(CLAIM, { security }), nodeName);
const verdicts = ({ findings }, name = 'a') =>
  findings
    .filter(({ rule, workload }) => rule === 'selinux-label' && workload === `Pod/${name}`)
    .map(({ severity, actual }) => `${severity}: ${actual}`);
const CONFLICT = ['info: labels conflict'];
const RELABELLED = ['info: shared with s0:c3,c4'];

it.each([
  ['1.36', 'ImageVolume=true', RELABELLED],
  ['1.29', 'SELinuxMount=true', RELABELLED],
  ['1.33', 'SELinuxMount=true', CONFLICT],
  ['1.33', 'SELinuxMount=true,SELinuxMountReadWriteOncePod=false', RELABELLED],
  ['1.37', 'ImageVolume=true', CONFLICT],
  ['1.37', 'SELinuxMount=false', RELABELLED],
])('judges two levels on %s with %s', async (version, gates, expected) => {
  const objects = [user('a', ONE), user('b', TWO), ...STORAGE];
  const report = await explainManifests(objects, '--kube-version', version, '--feature-gates', gates);
  expect(verdicts(report)).toEqual(expected);
});

it.each([
  ['one level', ONE, ONE, STORAGE, []],
  ['one level in two spellings', ONE, level('s0:c2,c1'), STORAGE, CONFLICT],
  ['a pod without a level', ONE, undefined, STORAGE, CONFLICT],
  ['two policies', ONE, RECURSIVE, STORAGE, CONFLICT],
  ['Recursive, beside a pod without a level', RECURSIVE, undefined, STORAGE, []],
  ['Recursive on two levels', RECURSIVE, level('s0:c3,c4', 'Recursive'), STORAGE, RELABELLED],
  ['a driver without seLinuxMount', ONE, TWO, [...bound(DISK), driver(false)], RELABELLED],
  ['iSCSI', ONE, TWO, bound({ iscsi: { targetPortal: 'a', iqn: 'iqn.2020-01.a:b', lun: 0 } }), CONFLICT],
  [
    'a migrated disk',
    ONE,
    TWO,
    [...bound({ awsElasticBlockStore: { volumeID: 'a' } }), driver(true, 'ebs.csi.aws.com')],
    CONFLICT,
  ],
  [
    'a share whose driver has seLinuxMount',
    ONE,
    TWO,
    [...bound({ csi: { driver: 'nfs.csi.k8s.io', volumeHandle: 'a' } }), driver(true, 'nfs.csi.k8s.io')],
    CONFLICT,
  ],
])('judges %s under SELinuxMount', async (_, own, theirs, storage, expected) => {
  const report = await explainManifests([user('a', own), user('b', theirs), ...storage], '--kube-version', '1.37');
  expect(verdicts(report)).toEqual(expected);
});

it('leaves it unchecked where the driver is not known', async () => {
  const objects = [user('a', ONE), user('b', undefined), ...bound(DISK)];
  const uncheckedOn = async (version) =>
    uncheckedOf(await explainManifests(objects, '--kube-version', version), 'selinux-label');
  expect([await uncheckedOn('1.37'), await uncheckedOn('1.36')]).toEqual([['not-in-files'], []]);
});

it.each([
  ['enforcing', 'node-2', ['warning: labels conflict']],
  ['permissive', 'node-2', ['warning: labels conflict']],
  ['disabled', 'node-2', CONFLICT],
  ['enforcing', 'node-1', []],
])('judges running pods where SELinux is %s, and the other is on %s', async (selinux: any, where, expected) => {
  const objects = [running(user('a', ONE)), running(user('b', undefined, where)), node(), ...STORAGE];
  const report = await recorded(objects, {
    nodes: { 'node-1': { selinux, inside: {} } },
    gates: { SELinuxMount: true },
  });
  expect(verdicts(report)).toEqual(expected);
});

it('asks for no gate where the levels agree', async () => {
  const report = await recorded([running(user('a', ONE)), running(user('b', ONE)), node(), ...STORAGE], { gates: {} });
  expect(report.nodes.map(({ gates }) => gates)).toEqual([{}]);
});

it.each([
  ['ReadWriteOncePod', '1.28', [...CONFLICT, ...CONFLICT]],
  ['ReadWriteOncePod', '1.27', []],
  ['ReadWriteOnce', '1.36', []],
  ['ReadWriteOnce', '1.37', [...CONFLICT, ...CONFLICT]],
])('judges two levels in one pod, on a %s claim and %s', async (mode, version, expected) => {
  const both = user('a', ONE);
  both.spec.containers.push({ ...both.spec.containers[0], name: 'second', securityContext: TWO });
  expect(verdicts(await explainManifests([both, ...bound(DISK, [mode])], '--kube-version', version))).toEqual(expected);
});

it.each([
  ['other-0 data', 'conflicting SELinux labels of volume pv: "a" and "b"', 'seLinuxChangePolicy: Recursive'],
  ['data', 'multiple SELinux labels found: a,b', 'every container'],
])('advises on a refusal of [%s]: %s', async (names, cause, advice) => {
  const waiting = stuck(pod(CLAIM, { also: [[{ emptyDir: {} }, { mountPath: '/other' }]] }));
  const summary = `unmounted volumes=[${names}], unattached volumes=[], failed to process volumes=[${names}]`;
  const refusal = event('FailedMount', `Unable to attach or mount volumes: ${summary}: ${cause}`);
  const report = await explainManifests([waiting, refusal, ...STORAGE]);
  expect(verdicts(report, 'web')).toEqual(['error: labels conflict']);
  expect(textOf(report, 'selinux-label')).toContain(advice);
});

import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, textOf } from '../support/findings.ts';
import { bound, CLAIM, failedMount, NFS, pod, stuck } from '../support/objects.ts';

const TARGET = '/var/lib/kubelet/pods/uid-web/volumes/kubernetes.io~nfs/pv';

function failing(type: string, output: string, volume: object = NFS) {
  const message = `mount failed: exit status 32\nMounting command: mount\nMounting arguments: -t ${type} -o user=bob nas:/export ${TARGET}\nOutput: ${output}\n`;
  return explainManifests([stuck(pod(CLAIM)), failedMount(message, 'pv'), ...bound(volume)]);
}

it.each([
  [
    'nfs',
    'mount.nfs: mounting nas:/export failed, reason given by server: No such file or directory',
    'no such export',
  ],
  ['nfs', 'mount.nfs: access denied by server while mounting nas:/export', 'export denied'],
  ['nfs', `mount: ${TARGET}: bad option; you might need a /sbin/mount.<type> helper program.`, 'no mount helper'],
  ['nfs', 'mount.nfs: Failed to resolve server nas: Name or service not known', 'server not found'],
  ['nfs', 'mount.nfs: Connection timed out', 'server unreachable'],
  ['nfs', 'mount.nfs: Protocol not supported', 'version not offered'],
  ['nfs', 'mount.nfs: rpc.statd is not running but is required for remote locking.', 'no rpc.statd'],
  ['nfs', 'mount.nfs: an incorrect mount option was specified', 'bad mount option'],
  ['cifs', 'mount error(13): Permission denied\nRefer to the mount.cifs(8) manual page', 'login refused'],
  ['cifs', 'mount error(2): No such file or directory', 'no such export'],
  ['cifs', 'mount error(115): Operation now in progress', 'server unreachable'],
  ['ext4', `mount: ${TARGET}: wrong fs type, bad option, bad superblock on /dev/sdb`, 'bad option or file system'],
  ['ceph', 'something new', 'not mounted'],
])('%s: %s', async (type, output, actual) => {
  const report = await failing(type, output);
  expect(report.findings).toMatchObject([
    { rule: 'mount-refused', severity: 'error', actual, help: expect.any(String) },
  ]);
  expect(report.findings[0].notes).toEqual([`mount says: ${output.split('\n')[0].replace(` ${TARGET}:`, '')}`]);
});

it("leaves the pod's own directory out of the quotation", async () => {
  const report = await failing('nfs', `mount.nfs: Resource temporarily unavailable for nas:/export on ${TARGET}`);
  expect(report.findings[0].notes).toEqual(['mount says: mount.nfs: Resource temporarily unavailable for nas:/export']);
});

it('shows the options, but no password among them', async () => {
  const report = await failing('cifs', 'mount error(22): Invalid argument', {
    ...NFS,
    mountOptions: ['verz=3', 'password=hunter2'],
  });
  expect(textOf(report, 'mount-refused')).toMatch(/verz=3,password=…\n.*PersistentVolume pv/);
});

it('leaves a failure that never ran mount to mount-failed', async () => {
  const report = await explainManifests([stuck(pod(NFS)), failedMount('driver is not registered')]);
  expect(findingsOf(report)).toEqual(['mount-failed error /data']);
});

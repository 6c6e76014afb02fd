import { expect, it } from 'vitest';
import { bound, CLAIM, hostPath, NFS, pod, USER } from '../../rules/support/objects.ts';
import { recorded } from '../../rules/support/recorded.ts';

const csi = (fsType?) => ({ csi: { driver: 'disk', volumeHandle: 'a', fsType } });
const driver = (fsGroupPolicy) => ({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'CSIDriver',
  metadata: { name: 'disk' },
  spec: { fsGroupPolicy },
});

// Unprobed storage is known to be writable only where fsGroup hands it over.
it.each([
  ['hostPath', hostPath(), [], false],
  ['nfs', NFS, [], false],
  ['a hostPath claim', CLAIM, bound(hostPath()), false],
  ['an nfs claim', CLAIM, bound(NFS), false],
  ['a local claim', CLAIM, bound({ local: { path: '/srv/data' } }), true],
  ['fc', { fc: { wwids: ['a'] } }, [], true],
  ['CSI with an fsType and ReadWriteOnce', CLAIM, bound(csi('ext4')), true],
  ['CSI with an fsType and ReadWriteOncePod', CLAIM, bound(csi('ext4'), ['ReadWriteOncePod']), true],
  ['CSI without an fsType', CLAIM, bound(csi()), false],
  ['CSI with ReadWriteMany', CLAIM, bound(csi('ext4'), ['ReadWriteMany']), false],
  ['CSI under the policy File', CLAIM, [...bound(csi(), ['ReadWriteMany']), driver('File')], true],
  ['CSI under the policy None', CLAIM, [...bound(csi('ext4')), driver('None')], false],
  [
    'a driver that applies it itself',
    CLAIM,
    bound({ csi: { driver: 'gcsfuse.csi.storage.gke.io', volumeHandle: 'a' } }, ['ReadWriteMany']),
    true,
  ],
  ['inline CSI with an fsType', { csi: { driver: 'disk', fsType: 'ext4' } }, [], true],
])('knows whether fsGroup applies to %s', async (_, volume, storage, applies) => {
  const report = await recorded([pod(volume, { security: { ...USER, fsGroup: 2000 } }), ...storage], {
    complete: true,
  });
  expect(report.mounts).toMatchObject([{ canWrite: applies ? 'yes' : 'unknown' }]);
});

it('does not apply it to a read-only claim', async () => {
  const manifest = pod(
    { persistentVolumeClaim: { claimName: 'data', readOnly: true } },
    { security: { ...USER, fsGroup: 2000 } },
  );
  expect((await recorded([manifest, ...bound(csi('ext4'))], { complete: true })).mounts).toMatchObject([
    { canRead: 'unknown' },
  ]);
});

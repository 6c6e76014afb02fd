import { describe, expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { bound, CLAIM, CONFIG, hostPath, NFS, pod, ROOT_ONLY, running } from '../../rules/support/objects.ts';

const STORAGE = {
  nfs: NFS.nfs,
  iscsi: { targetPortal: 'san:3260', iqn: 'iqn.2001-04.com.example:a', lun: 0 },
  fc: { wwids: ['a'] },
  flexVolume: { driver: 'vendor/disk' },
  csi: { driver: 'disk' },
  awsElasticBlockStore: { volumeID: 'a' },
  gcePersistentDisk: { pdName: 'a' },
  cinder: { volumeID: 'a' },
  rbd: { monitors: ['a'], image: 'a' },
  glusterfs: { endpoints: 'a', path: 'a' },
  azureFile: { secretName: 'a', shareName: 'a' },
  portworxVolume: { volumeID: 'a' },
  cephfs: { monitors: ['a'] },
  azureDisk: { diskName: 'a', diskURI: 'a' },
};
const OBEY_THEIR_OWN_FIELD = ['cephfs', 'azureDisk'];
const READ_ONLY_CLAIM = { persistentVolumeClaim: { claimName: 'data', readOnly: true } };

async function modeOf(volume, storage: object[] = [], mount = {}) {
  const { mounts } = await explainManifests([pod(volume, { mount }), ...storage]);
  return mounts.map(({ effective, cause }) => [effective, cause].filter(Boolean).join(' ')).join();
}

it.each([
  CONFIG,
  ROOT_ONLY,
  { downwardAPI: { items: [] } },
  { projected: { sources: [] } },
  { image: { reference: 'a' } },
])('forces %j read-only', async (volume) => {
  expect(await modeOf(volume, [], { readOnly: false })).toBe('ro volume-type');
});

it.each([{}, { emptyDir: {} }, hostPath(), { gitRepo: { repository: 'a' } }, { vsphereVolume: { volumePath: 'a' } }])(
  'leaves %j to the mount',
  async (volume) => {
    expect([await modeOf(volume), await modeOf(volume, [], { readOnly: true })]).toEqual(['rw', 'ro volume-mount']);
  },
);

describe.each(Object.entries(STORAGE))('%s', (type, source) => {
  const [plain, flagged] = [{ [type]: source }, { [type]: { ...source, readOnly: true } }];
  const ownField = OBEY_THEIR_OWN_FIELD.includes(type);

  it('obeys its own field in a pod', async () => {
    expect([await modeOf(plain), await modeOf(flagged)]).toEqual(['rw', 'ro volume-source']);
  });

  it(`obeys ${ownField ? 'its own field' : 'the claim'} as a PersistentVolume, before any was migrated to CSI`, async () => {
    const onOld = async (volume, storage) => {
      const [{ effective, cause }] = (await explainManifests([pod(volume), ...bound(storage)], '--kube-version=1.20'))
        .mounts;
      return [effective, cause].filter(Boolean).join(' ');
    };
    expect(await onOld(CLAIM, plain)).toBe('rw');
    expect(await onOld(READ_ONLY_CLAIM, plain)).toBe(ownField ? 'rw' : 'ro claim');
    expect(await onOld(CLAIM, flagged)).toBe(ownField ? 'ro volume-source' : type === 'csi' ? 'unknown' : 'rw');
  });
});

it.each([{ azureDisk: STORAGE.azureDisk }, { vsphereVolume: { volumePath: 'a' } }])(
  'obeys the claim once migrated: %j',
  async (disk) => {
    expect(await modeOf(READ_ONLY_CLAIM, bound(disk))).toBe('ro claim');
  },
);

it.each([hostPath(), { local: { path: '/srv/data' } }])('obeys the claim of %j', async (source) => {
  expect([await modeOf(CLAIM, bound(source)), await modeOf(READ_ONLY_CLAIM, bound(source))]).toEqual([
    'rw',
    'ro claim',
  ]);
});

it("prefers the older annotation to an in-tree volume's mountOptions", async () => {
  const [claim, volume]: any[] = bound({ ...NFS, mountOptions: ['rw'] });
  volume.metadata.annotations = { 'volume.beta.kubernetes.io/mount-options': 'hard, ro' };
  expect(await modeOf(CLAIM, [claim, volume])).toBe('ro mount-option');
});

it('follows an ephemeral volume to the claim that is named after its pod', async () => {
  const [claim, volume]: any[] = bound(NFS);
  claim.metadata.name = 'web-data';
  const saved = running(pod({ ephemeral: { volumeClaimTemplate: { spec: { accessModes: ['ReadWriteOnce'] } } } }));
  expect((await explainManifests([saved, claim, volume])).mounts).toMatchObject([
    { claim: 'web-data', persistentVolume: 'pv', sourceType: 'nfs', effective: 'rw' },
  ]);
});

it('lists a source that it does not know, and a claim without its PersistentVolume', async () => {
  expect((await explainManifests([running(pod({ tape: { drive: 1 } }))])).mounts).toMatchObject([
    { volumeType: 'tape', effective: 'unknown' },
  ]);
  expect(await modeOf(CLAIM, bound({ tape: { drive: 1 } }))).toBe('unknown');
  expect(await modeOf(CLAIM)).toBe('unknown');
});

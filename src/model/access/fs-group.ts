import { csiDrivers } from '../../facts/api/csi.ts';
import type { FileStat } from '../../linux/observation.ts';
import { known, unknown, valueOf, type Known, type Unknown } from '../../shared/fact.ts';
import { isMigrated } from '../pod/migration.ts';
import type { Pod } from '../pod/pod.ts';
import { isApiVolume, type Volume } from '../pod/volume.ts';

export type FsGroupEffect = { readonly applies: true } | { readonly applies: false; readonly why: string };

const APPLIES = known<FsGroupEffect>({ applies: true });
const skipped = (why: string): Known<FsGroupEffect> => known({ applies: false, why });

/** From the callers of SetVolumeOwnership in pkg/volume. */
const NEVER_OWNED: ReadonlySet<string> = new Set([
  'hostPath',
  'nfs',
  'image',
  'cephfs',
  'glusterfs',
  'azureFile',
  'quobyte',
]);
const OWNED: ReadonlySet<string> = new Set([
  ...['emptyDir', 'gitRepo', 'local', 'iscsi', 'fc', 'rbd', 'cinder', 'awsElasticBlockStore', 'gcePersistentDisk'],
  ...['azureDisk', 'vsphereVolume', 'portworxVolume'],
]);

/** These have the capability VOLUME_MOUNT_GROUP, which no API shows: the kubelet passes them fsGroup under any policy. */
const DRIVERS_THAT_APPLY_IT: ReadonlySet<string> = new Set([
  'file.csi.azure.com',
  'gcsfuse.csi.storage.gke.io',
  's3.csi.aws.com',
  'smb.csi.k8s.io',
]);
const UP_TO_DRIVER = 'whether it applies fsGroup itself depends on the driver';

/** Whether the kubelet would hand a volume to the pod's fsGroup, if the pod has one. */
export function fsGroupEffectOn(volume: Volume, pod: Pod): Known<FsGroupEffect> | Unknown {
  if (isApiVolume(volume)) return APPLIES;
  if (volume.claim?.persistentVolume.state === 'unknown') return volume.claim.persistentVolume;
  const type = volume.sourceType ?? volume.type;
  if (type === 'azureFile' && isMigrated(volume, pod)) return APPLIES;
  if (NEVER_OWNED.has(type)) return skipped(`fsGroup is not applied to ${type} volumes`);
  const source = (volume.spec as unknown as Record<string, { readOnly?: boolean } | undefined>)[volume.type];
  if (source?.readOnly) return skipped('fsGroup is not applied to a volume that is read-only');
  if (type === 'csi') return csiEffect(volume, pod);
  return OWNED.has(type)
    ? APPLIES
    : unknown('unsupported', `whether fsGroup applies to ${type} volumes depends on the driver`);
}

function csiEffect({ spec, claim }: Volume, { facts }: Pod): Known<FsGroupEffect> | Unknown {
  const persistent = valueOf(claim?.persistentVolume)?.spec;
  const { driver: name = '', fsType } = persistent?.csi ?? spec.csi ?? {};
  if (DRIVERS_THAT_APPLY_IT.has(name)) return APPLIES;
  const driver = facts.get(csiDrivers, name);
  if (driver.state === 'unknown') return driver;
  const policy = valueOf(driver)?.fsGroupPolicy ?? 'ReadWriteOnceWithFSType';
  if (policy === 'File') return APPLIES;
  if (policy === 'None') return skipped(`the CSI driver ${name} has fsGroupPolicy None; ${UP_TO_DRIVER}`);
  const singleNode = persistent?.accessModes?.some((mode) => mode.startsWith('ReadWriteOnce')) ?? !persistent;
  return fsType && singleNode
    ? APPLIES
    : skipped(`under the policy of ${name}, fsGroup needs an fsType and ReadWriteOnce; ${UP_TO_DRIVER}`);
}

/** The group changes, the owner stays, and bits are only added. */
export function withFsGroup(stat: FileStat, fsGroup: number | undefined, readOnly: boolean): FileStat {
  if (fsGroup === undefined) return stat;
  const added = (readOnly ? 0o440 : 0o660) | (stat.kind === 'directory' ? 0o2110 : 0);
  return { ...stat, gid: fsGroup, mode: stat.mode | added };
}

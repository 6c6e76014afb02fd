import type { Pod } from './pod.ts';
import type { Volume } from './volume.ts';

/** The kubelet that first hands each in-tree source to its CSI driver by default. From its CSIMigration gate. */
const MIGRATIONS: ReadonlyMap<string, { since: string; driver: string }> = new Map([
  ['cinder', { since: '1.21', driver: 'cinder.csi.openstack.org' }],
  ['awsElasticBlockStore', { since: '1.23', driver: 'ebs.csi.aws.com' }],
  ['azureDisk', { since: '1.23', driver: 'disk.csi.azure.com' }],
  ['gcePersistentDisk', { since: '1.23', driver: 'pd.csi.storage.gke.io' }],
  ['azureFile', { since: '1.24', driver: 'file.csi.azure.com' }],
  ['vsphereVolume', { since: '1.25', driver: 'csi.vsphere.vmware.com' }],
  ['portworxVolume', { since: '1.31', driver: 'pxd.portworx.com' }],
]);

export function migratedDriverOf({ sourceType = '' }: Volume, { kubelet }: Pod): string | undefined {
  const migration = MIGRATIONS.get(sourceType);
  return migration && kubelet.isAtLeast(migration.since) !== false ? migration.driver : undefined;
}

export function isMigrated(volume: Volume, pod: Pod): boolean {
  return migratedDriverOf(volume, pod) !== undefined;
}

/** What the kubelet calls an inline volume. For a migrated one, csi-translation-lib makes up a PersistentVolume. */
export function inlineNameOf(volume: Volume, pod: Pod): string {
  const driver = migratedDriverOf(volume, pod);
  if (!driver) return volume.name;
  const { spec } = volume;
  if (spec.azureDisk) return spec.azureDisk.diskURI ?? '';
  if (spec.azureFile) {
    const { secretName, shareName } = spec.azureFile;
    const account = /azure-storage-account-(.+)-secret/.exec(secretName)?.[1] ?? secretName;
    return `#${account}#${shareName}#${volume.name}#${pod.shape.namespace}`;
  }
  const disk =
    spec.awsElasticBlockStore?.volumeID?.split('/').at(-1) ??
    spec.gcePersistentDisk?.pdName ??
    spec.vsphereVolume?.volumePath ??
    (spec.cinder ?? spec.portworxVolume)?.volumeID;
  return `${driver}-${disk}`;
}

export function inlineDirectoryOf(volume: Volume, pod: Pod): string {
  return inlineNameOf(volume, pod).replaceAll('/', '~');
}

import type { Pod } from './pod.ts';
import type { Volume } from './volume.ts';

/** The kubelet that first hands each in-tree source to its CSI driver by default. From its CSIMigration gate. */
const MIGRATED_SINCE: ReadonlyMap<string, string> = new Map([
  ['cinder', '1.21'],
  ['awsElasticBlockStore', '1.23'],
  ['azureDisk', '1.23'],
  ['gcePersistentDisk', '1.23'],
  ['azureFile', '1.24'],
  ['vsphereVolume', '1.25'],
]);

export function isMigrated({ sourceType = '' }: Volume, { kubelet }: Pod): boolean {
  const since = MIGRATED_SINCE.get(sourceType);
  return since !== undefined && kubelet.isAtLeast(since) !== false;
}

/** The kubelet's directory for an inline volume. A migrated disk's has the name of the PersistentVolume made up for it. */
export function inlineDirectoryOf(volume: Volume, pod: Pod): string {
  const { awsElasticBlockStore: aws, gcePersistentDisk: gce, cinder } = volume.spec;
  if (!isMigrated(volume, pod)) return volume.name;
  if (aws) return `ebs.csi.aws.com-${aws.volumeID?.split('/').at(-1)}`;
  if (gce) return `pd.csi.storage.gke.io-${gce.pdName}`;
  return cinder ? `cinder.csi.openstack.org-${cinder.volumeID}` : volume.name;
}

import type { V1PersistentVolume, V1PersistentVolumeClaim } from '@kubernetes/client-node';
import { claimInfo, type ClaimInfo } from '../../declared/claim.ts';
import type { Files, Key } from '../kind.ts';
import { apiObject } from '../object.ts';
import { keyOf } from '../resource.ts';
import { persistentVolumes } from './persistent-volume.ts';

export const claims = apiObject({
  kind: 'PersistentVolumeClaim',
  apiVersion: 'v1',
  resource: 'persistentvolumeclaims',
  namespaced: true,
  read: 'list',
  // Only the cluster knows what a claim that exists already is bound to.
  clusterFirst: true,
  leadsTo: { kind: persistentVolumes, nameIn: ({ volumeName }: ClaimInfo) => volumeName },
  why: 'The claims that pods refer to, and those that none does',
  keep(claim: V1PersistentVolumeClaim, files): ClaimInfo {
    const info = claimInfo(claim);
    return files && !info.volumeName ? { ...info, volumeName: reservedFor(keyOf(claim), files) } : info;
  },
});

/** The PersistentVolume among the files whose `claimRef` names a claim. */
function reservedFor({ name, namespace }: Key, files: Files): string | undefined {
  const volumes: readonly V1PersistentVolume[] = files.all('PersistentVolume');
  return volumes.findLast(
    ({ spec }) => spec?.claimRef?.name === name && (spec.claimRef.namespace ?? namespace) === namespace,
  )?.metadata?.name;
}

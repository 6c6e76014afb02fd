import type { V1PersistentVolume, V1PersistentVolumeSpec } from '@kubernetes/client-node';
import type { Labels } from '../../declared/selector.ts';
import { isRecord } from '../../shared/json.ts';
import { apiObject } from '../object.ts';

export interface PersistentVolumeInfo {
  readonly name: string;
  readonly phase?: string;
  /** Why it is Failed. */
  readonly message?: string;
  readonly deleting: boolean;
  readonly labels?: Labels;
  readonly sourceType: string;
  readonly spec: V1PersistentVolumeSpec;
  readonly mountOptions: readonly string[];
  /** A group that every pod which uses it joins. */
  readonly gid?: number;
}

const NOT_A_SOURCE: ReadonlySet<string> = new Set(['capacity', 'claimRef', 'nodeAffinity']);

export const persistentVolumes = apiObject({
  kind: 'PersistentVolume',
  apiVersion: 'v1',
  resource: 'persistentvolumes',
  namespaced: false,
  read: 'list',
  why: 'What is behind a claim, and what a Pending one could bind',
  keep({ metadata, spec = {}, status }: V1PersistentVolume): PersistentVolumeInfo {
    const source = Object.entries(spec).find(([key, value]) => isRecord(value) && !NOT_A_SOURCE.has(key));
    const annotated = metadata?.annotations?.['volume.beta.kubernetes.io/mount-options'];
    const options = annotated !== undefined && !spec.csi ? [annotated] : (spec.mountOptions ?? []);
    const gid = metadata?.annotations?.['pv.beta.kubernetes.io/gid'];
    return {
      name: metadata?.name ?? '',
      phase: status?.phase,
      message: status?.message,
      deleting: Boolean(metadata?.deletionTimestamp),
      labels: metadata?.labels,
      sourceType: source?.[0] ?? 'unknown',
      spec,
      mountOptions: options.flatMap((option) => option.split(',')).map((option) => option.trim()),
      gid: gid && /^\d+$/.test(gid) ? Number(gid) : undefined,
    };
  },
});

/** Whether its claim has been deleted. Failed means that reclaiming it then did not work. */
export function isReleased({ phase }: PersistentVolumeInfo): boolean {
  return phase === 'Released' || phase === 'Failed';
}

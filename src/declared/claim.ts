import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';

export interface ClaimInfo {
  readonly name: string;
  readonly accessModes: readonly string[];
  readonly volumeName?: string;
  readonly phase?: string;
  readonly storageClass?: string;
}

export function claimInfo({ metadata, spec, status }: V1PersistentVolumeClaim): ClaimInfo {
  return {
    name: metadata?.name ?? '',
    accessModes: spec?.accessModes ?? [],
    volumeName: spec?.volumeName || undefined,
    phase: status?.phase,
    storageClass: spec?.storageClassName,
  };
}

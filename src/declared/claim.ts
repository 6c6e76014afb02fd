import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';

export interface ClaimInfo {
  readonly accessModes: readonly string[];
  readonly volumeName?: string;
  readonly phase?: string;
  readonly storageClass?: string;
}

export function claimInfo({ spec, status }: V1PersistentVolumeClaim): ClaimInfo {
  return {
    accessModes: spec?.accessModes ?? [],
    volumeName: spec?.volumeName || undefined,
    phase: status?.phase,
    storageClass: spec?.storageClassName,
  };
}

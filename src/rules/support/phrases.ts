import type { FieldPath } from '../../declared/field.ts';
import { quotas } from '../../facts/api/quota.ts';
import type { LoggedError } from '../../linux/log/line.ts';
import { failureOfVolume } from '../../model/failure/failures.ts';
import { refusalOf, refusedMountOf } from '../../model/failure/refusal.ts';
import { volumeField, type Container, type Mount, type Pod } from '../../model/pod/pod.ts';
import { programOf } from '../../model/pod/program.ts';
import { valueOf } from '../../shared/fact.ts';

/** Phrases that several rules share. */

export function kubeletSays({ pod, volume, container }: Mount): string | undefined {
  const failure = failureOfVolume(pod, volume);
  if (failure) return `the kubelet says: ${failure}`;
  return refusedMountOf(container)?.volume === volume ? `the runtime says: ${refusalOf(container)}` : undefined;
}

/** What a rule could not check, for `need`. */
export function hostPathOf({ volume }: Mount): string {
  return `host path ${volume.host?.written}`;
}

export function runningMount(mount: Mount): string {
  return mount.volume.host ? hostPathOf(mount) : `the mount at ${mount.spec.mountPath}`;
}

export function storageOf({ volume: { name, claim } }: Mount): string {
  return claim?.name ? `claim ${claim.name}` : `volume ${name}`;
}

export function hostField({ volume }: Mount, key: 'path' | 'type'): FieldPath {
  return volume.claim ? volumeField(volume) : volumeField(volume, 'hostPath', key);
}

export function viaPersistentVolume({ volume }: Mount): string | undefined {
  const persistent = volume.claim?.persistentVolume;
  return persistent?.state === 'known' ? `the path comes from PersistentVolume ${persistent.value.name}` : undefined;
}

export const COPY_HELP = 'to write there, have an init container copy the files to an emptyDir, and mount that';
export const REPAIR_HELP =
  'stop the pods that use it, mend the disk, and check the file system before it is mounted again';
export const RESTART_HELP = 'delete the pod, so that it is created with fresh mounts';

export function logSays(logged: LoggedError | undefined): string | undefined {
  return logged && `its log says: ${logged.line}`;
}

/** "PostgreSQL", or else `container "app"`. */
export function whoRuns(container: Container): string {
  return programOf(container)?.name ?? `container "${container.name}"`;
}

export function quotaNote({ facts, shape }: Pod): string | undefined {
  const full = valueOf(facts.get(quotas.all, '', shape.namespace))?.find(({ usedUp }) => usedUp.length > 0);
  return (
    full && `ResourceQuota ${full.name} is used up (${full.usedUp.join(', ')}), so a further claim would be refused`
  );
}

export const OWN_CLAIMS_HELP = 'run one replica, or use a StatefulSet, which gives each its own claim';

export const ENDLESS_ROLLOUT = 'this rolling update can never end: the old pod goes only once the new one is ready';

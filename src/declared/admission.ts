import type { V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import { isRecord, isSameJson } from '../shared/json.ts';
import { VOLUMES } from './presets/merge.ts';
import { containersOf, isTokenVolume, mountKey, type CutSpec } from './spec.ts';

/** One way in which a pod's mounts differ from the spec that it was made from. */
export interface Difference {
  readonly change: 'added' | 'changed' | 'removed';
  readonly volume: string;
  /** Both undefined for a volume that no container mounts. */
  readonly container?: string;
  readonly mountPath?: string;
  readonly detail?: string;
}

const MOUNT_FIELDS = ['name', 'readOnly', 'subPath', 'subPathExpr', 'mountPropagation'] as const;
/** The server rewrites these in a claim template: `1024Mi` comes back as `1Gi`. */
const REWRITTEN_FIELDS: ReadonlySet<string> = new Set(['resources', 'creationTimestamp']);

/** `generated` names the volumes that a controller adds. The service account token is never a difference. */
export function differences(written: CutSpec, actual: CutSpec, generated: readonly string[]): Difference[] {
  if (written === actual) return [];
  const volumesOf = (spec: CutSpec) => new Map((spec.volumes ?? []).map((volume) => [volume.name, volume]));
  const [volumesBefore, volumesAfter] = [volumesOf(written), volumesOf(actual)];
  const volumeChanges = new Map<string, Difference>();
  const tokens = new Set<string>();
  for (const volume of new Set([...volumesBefore.keys(), ...volumesAfter.keys()])) {
    const [before, after] = [volumesBefore.get(volume), volumesAfter.get(volume)];
    if (!before && after && isTokenVolume(after)) tokens.add(volume);
    else if (generated.includes(volume)) continue;
    else if (!before || !after) volumeChanges.set(volume, { change: after ? 'added' : 'removed', volume });
    else if (!sameSource(before, after))
      volumeChanges.set(volume, { change: 'changed', volume, detail: sourceChange(before, after) });
  }

  const [mountsBefore, mountsAfter] = [mountsOf(written), mountsOf(actual)];
  const found: Difference[] = [];
  for (const [key, { container, mount }] of new Map([...mountsBefore, ...mountsAfter])) {
    const before = mountsBefore.get(key)?.mount;
    const place = { volume: mount.name, container, mountPath: mount.mountPath };
    if (tokens.has(mount.name)) continue;
    if (!before || !mountsAfter.has(key)) {
      found.push({ change: before ? 'removed' : 'added', ...place });
      continue;
    }
    const detail = mountChange(before, mount) || volumeChanges.get(mount.name)?.detail;
    if (detail) found.push({ change: 'changed', ...place, detail });
  }
  return [
    ...found,
    ...[...volumeChanges.values()].filter(({ volume }) => !found.some((other) => other.volume === volume)),
  ];
}

function mountsOf(spec: CutSpec): Map<string, { container: string; mount: V1VolumeMount }> {
  const mounts = new Map<string, { container: string; mount: V1VolumeMount }>();
  for (const { container, type } of containersOf(spec)) {
    // Ephemeral containers are added by people, long after admission.
    if (type === 'ephemeral') continue;
    for (const mount of container.volumeMounts ?? [])
      mounts.set(mountKey(container.name, mount.mountPath), { container: container.name, mount });
  }
  return mounts;
}

function mountChange(before: V1VolumeMount, after: V1VolumeMount): string {
  if (before === after) return '';
  const show = (value: string | boolean | undefined): string => (value ? String(value) : 'unset');
  return MOUNT_FIELDS.filter((field) => show(before[field]) !== show(after[field]))
    .map(
      (field) => `${field === 'name' ? 'its volume' : field} was ${show(before[field])} and is ${show(after[field])}`,
    )
    .join('; ');
}

function sourceChange(before: V1Volume, after: V1Volume): string {
  return `its source was \`${VOLUMES.describe(before)}\` and is \`${VOLUMES.describe(after)}\``;
}

/** The server adds defaults and drops empty values, which is no change. */
function sameSource(before: V1Volume, after: V1Volume): boolean {
  if (isSameJson(before, after)) return true;
  // What it fills into these depends on what was written.
  if ((before.ephemeral && after.ephemeral) ?? (before.image && after.image)) return survives(before, after);
  return VOLUMES.identity(before) === VOLUMES.identity(after);
}

/** Whether all that was written is still there. */
function survives(written: unknown, actual: unknown): boolean {
  if (Array.isArray(written)) {
    const items = Array.isArray(actual) ? actual : [];
    return written.length === items.length && written.every((item, index) => survives(item, items[index]));
  }
  if (!isRecord(written)) return written === actual || (!written && actual === undefined);
  return Object.entries(written).every(
    ([key, value]) =>
      value === undefined || REWRITTEN_FIELDS.has(key) || survives(value, isRecord(actual) ? actual[key] : undefined),
  );
}

import type { V1EnvFromSource, V1EnvVar, V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import { atLeast, type Version } from '../../shared/version.ts';
import { canonical, withDefaultSource } from './defaults.ts';
import { describeMount, describeVariable, describeVolume } from './describe.ts';

export interface PresetConflict {
  readonly preset: string;
  /** Absent where it conflicts with the pod itself. */
  readonly otherPreset?: string;
  readonly field: 'volume' | 'mount name' | 'mount path' | 'env';
  readonly key: string;
  /** Set where it conflicts with that container's own mount or variable. */
  readonly container?: string;
  readonly presetValue: string;
  readonly otherValue: string;
}

type Item = V1Volume | V1VolumeMount | V1EnvVar;

/** An item of a list, and the preset that brought it. */
export interface Sourced<T> {
  readonly item: T;
  readonly preset?: string;
}

export interface ListKind<T extends Item> {
  /** What two items that are not identical may not share. */
  readonly keys: readonly (readonly [PresetConflict['field'], (item: T) => string])[];
  readonly describe: (item: T) => string;
  readonly identity: (item: T) => string;
}

export const VOLUMES: ListKind<V1Volume> = {
  keys: [['volume', ({ name }) => name]],
  describe: (volume) => describeVolume(withDefaultSource(volume)),
  identity: (volume) => canonical(withDefaultSource(volume)),
};

export const MOUNTS: ListKind<V1VolumeMount> = {
  keys: [
    ['mount name', ({ name }) => name],
    ['mount path', ({ mountPath }) => mountPath],
  ],
  describe: describeMount,
  identity: canonical,
};

export const VARIABLES: ListKind<V1EnvVar> = {
  keys: [['env', ({ name }) => name]],
  describe: describeVariable,
  identity: canonical,
};

/** Appends the additions that are new. `amongThemselves` also compares each with the additions before it. */
export function merge<T extends Item>(
  kind: ListKind<T>,
  present: readonly Sourced<T>[],
  additions: readonly Required<Sourced<T>>[],
  { container, amongThemselves }: { container?: string; amongThemselves: boolean },
): { merged: Sourced<T>[]; conflicts: PresetConflict[] } {
  const merged = [...present];
  const conflicts: PresetConflict[] = [];
  const indexes = kind.keys.map(([field, keyOf]) => {
    return { field, keyOf, byKey: new Map(present.map((entry) => [keyOf(entry.item), entry])) };
  });
  for (const addition of additions) {
    const { item, preset } = addition;
    const others = new Set<Sourced<T>>();
    for (const { field, keyOf, byKey } of indexes) {
      const other = byKey.get(keyOf(item));
      if (!other && amongThemselves) byKey.set(keyOf(item), addition);
      if (!other || others.has(other)) continue;
      others.add(other);
      if (kind.identity(other.item) === kind.identity(item)) continue;
      conflicts.push({
        preset,
        ...(other.preset === undefined ? container !== undefined && { container } : { otherPreset: other.preset }),
        field,
        key: keyOf(item),
        presetValue: kind.describe(item),
        otherValue: kind.describe(other.item),
      });
    }
    if (others.size === 0) merged.push(addition);
  }
  return { merged, conflicts };
}

/**
 * These never conflict. From 1.15 one that the container has is not added again; if the two differ in `optional`,
 * the plugin overlooks its own error and leaves the container with none at all.
 */
export function mergeEnvFrom(
  own: readonly V1EnvFromSource[],
  additions: readonly V1EnvFromSource[],
  version: Version,
): V1EnvFromSource[] {
  if (!atLeast(version, '1.15')) return [...own, ...additions];
  const keyOf = ({ prefix = '', configMapRef, secretRef }: V1EnvFromSource): string =>
    [prefix, configMapRef?.name, secretRef?.name].join('/');
  const optional = ({ configMapRef, secretRef }: V1EnvFromSource): boolean | undefined =>
    (configMapRef ?? secretRef)?.optional;
  const present = new Map(own.map((source) => [keyOf(source), source]));
  const differs = additions.some((source) => optional(present.get(keyOf(source)) ?? source) !== optional(source));
  return differs ? [] : [...own, ...additions.filter((source) => !present.has(keyOf(source)))];
}

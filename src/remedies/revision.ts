import type { V1Container, V1PodSpec, V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import type { Container, Pod } from '../model/pod/pod.ts';
import { containersOf, mapContainers, mountKey } from '../declared/spec.ts';

/** A pod spec on its way to being mended. Each remedy returns a new one, so one that declines leaves no trace. */
export interface Revision {
  readonly spec: V1PodSpec;
  /** Why each place was changed. */
  readonly reasons: readonly { readonly place: string; readonly text: string }[];
  readonly costs: readonly string[];
  /** Written into `spec` last, when all their mounts are known. */
  readonly copies: readonly Copy[];
}

/** A writable copy of a ConfigMap-like volume. */
export interface Copy {
  readonly volume: string;
  /** The container whose user owns the files. */
  readonly owner: Container;
  readonly mounts: readonly { readonly container: string; readonly mountPath: string; readonly writes: boolean }[];
}

/** The mended revision, or why no patch can be made. */
export type Outcome = Revision | string;

export const OUTDATED = 'the template has been changed here since this pod was made; replace the pod';

export const PLACES = {
  fsGroup: 'fsGroup',
  container: (name: string): string => `container ${name}`,
  mount: (container: string, mountPath: string): string => `mount ${mountKey(container, mountPath)}`,
  volume: (name: string): string => `volume ${name}`,
};

export function unrevised(spec: V1PodSpec): Revision {
  return { spec, reasons: [], costs: [], copies: [] };
}

export function containerIn(spec: V1PodSpec, name: string): V1Container | undefined {
  return containersOf(spec).find(({ container }) => container.name === name)?.container;
}

export function mountIn(spec: V1PodSpec, container: string, mountPath: string): V1VolumeMount | undefined {
  return containerIn(spec, container)?.volumeMounts?.find((mount) => mount.mountPath === mountPath);
}

export function volumeIn(spec: V1PodSpec, name: string | undefined): V1Volume | undefined {
  return spec.volumes?.find((volume) => volume.name === name);
}

export function withSpec(revision: Revision, change: Partial<V1PodSpec>, place: string, text: string): Revision {
  return { ...revision, spec: { ...revision.spec, ...change }, reasons: [...revision.reasons, { place, text }] };
}

/** Replaces the mount at the same path, or adds one. */
export function withMount(revision: Revision, container: string, mount: V1VolumeMount, reason: string): Revision {
  const spec = mapContainers(revision.spec, (each) =>
    each.name === container ? { ...each, volumeMounts: put(each.volumeMounts, mount, 'mountPath') } : each,
  );
  return withSpec(revision, spec, PLACES.mount(container, mount.mountPath), reason);
}

/** Replaces the volume of the same name, or adds one. */
export function withVolume(revision: Revision, volume: V1Volume, reason: string): Revision {
  return withSpec(
    revision,
    { volumes: put(revision.spec.volumes, volume, 'name') },
    PLACES.volume(volume.name),
    reason,
  );
}

export function withCosts(revision: Revision, ...costs: (string | false | undefined)[]): Revision {
  return { ...revision, costs: [...revision.costs, ...costs.filter((cost) => typeof cost === 'string')] };
}

function put<T>(list: readonly T[] | undefined, item: T, key: keyof T): T[] {
  const items = list ?? [];
  const index = items.findIndex((other) => other[key] === item[key]);
  return index < 0 ? [...items, item] : items.with(index, item);
}

const LONGEST_NAME = 63;

/** A valid name like `wish` that no volume or container has, in the revision or once the pod is admitted. */
export function freshName(wish: string, revision: Revision, pod: Pod): string {
  const taken = new Set([
    ...[revision.spec, pod.spec].flatMap((spec) => [
      ...(spec.volumes ?? []).map(({ name }) => name),
      ...containersOf(spec).map(({ container }) => container.name),
    ]),
    ...((pod.workload.info?.state === 'known' && pod.workload.info.value.claimTemplates) || []),
  ]);
  const stem = wish.toLowerCase().replace(/[^a-z\d]+/g, '-');
  for (let count = 1; ; count++) {
    const suffix = count > 1 ? `-${count}` : '';
    const name = stem.slice(0, LONGEST_NAME - suffix.length).replace(/^-|-$/g, '') + suffix;
    if (!taken.has(name)) return name;
  }
}

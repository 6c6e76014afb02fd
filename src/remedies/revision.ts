import type { V1Container, V1EnvVar, V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import { containersOf, mapContainers, type CutContainer, type CutSpec } from '../declared/spec.ts';
import type { WorkloadSettings } from '../declared/workload-info.ts';
import type { Container, Pod } from '../model/pod/pod.ts';

/** A container as it is kept, or with what a remedy has written. Its `env` holds only the variables that one has set. */
export type RevisedContainer = CutContainer & Pick<V1Container, 'image' | 'command' | 'args' | 'env'>;

/** A pod spec on its way to being mended. Each remedy returns a new one, so one that declines leaves no trace. */
export interface Revision {
  readonly spec: CutSpec<RevisedContainer>;
  /** The fields of the workload's own spec that are changed. */
  readonly settings?: WorkloadSettings;
  /** Why each place was changed. */
  readonly reasons: readonly { readonly place: Place; readonly text: string }[];
  readonly costs: readonly string[];
  /** Written into `spec` last, when all their mounts are known. */
  readonly copies: readonly Copy[];
}

/** A writable copy of a ConfigMap-like volume. */
export interface Copy {
  readonly volume: string;
  /** The container whose user owns the files. */
  readonly owner: Container;
  /** Set where nobody else may read them. */
  readonly closed?: boolean;
  readonly mounts: readonly { readonly container: string; readonly mountPath: string; readonly writes: boolean }[];
}

/** The mended revision, or why no patch can be made. */
export type Outcome = Revision | string;

export const OUTDATED = 'the template has been changed here since this pod was made; replace the pod';

/** The end of the path to a field, with each item of a list by its merge key. */
type Place = readonly string[];

export const PLACES = {
  fsGroup: ['spec', 'securityContext'],
  initContainer: (name: string): Place => ['initContainers', name],
  mount: (container: string, mountPath: string): Place => [container, 'volumeMounts', mountPath],
  volume: (name: string): Place => ['volumes', name],
};

export function unrevised(spec: CutSpec): Revision {
  return { spec, reasons: [], costs: [], copies: [] };
}

export function containerIn(spec: CutSpec, name: string): CutContainer | undefined {
  return containersOf(spec).find(({ container }) => container.name === name)?.container;
}

export function mountIn(spec: CutSpec, container: string, mountPath: string): V1VolumeMount | undefined {
  return containerIn(spec, container)?.volumeMounts?.find((mount) => mount.mountPath === mountPath);
}

export function volumeIn(spec: CutSpec, name: string | undefined): V1Volume | undefined {
  return spec.volumes?.find((volume) => volume.name === name);
}

export function withSpec(revision: Revision, change: Partial<Revision['spec']>, place: Place, text: string): Revision {
  return { ...revision, spec: { ...revision.spec, ...change }, reasons: [...revision.reasons, { place, text }] };
}

export function withContainer(
  revision: Revision,
  name: string,
  change: (container: RevisedContainer) => Partial<RevisedContainer>,
  place: Place,
  reason: string,
): Revision {
  const spec = mapContainers(revision.spec, (each) => (each.name === name ? { ...each, ...change(each) } : each));
  return withSpec(revision, spec, place, reason);
}

/** Replaces the mount at the same path, or adds one. */
export function withMount(revision: Revision, container: string, mount: V1VolumeMount, reason: string): Revision {
  const change = ({ volumeMounts }: RevisedContainer) => ({ volumeMounts: put(volumeMounts, mount, 'mountPath') });
  return withContainer(revision, container, change, PLACES.mount(container, mount.mountPath), reason);
}

export function withoutMount(revision: Revision, container: string, mountPath: string): Revision {
  const spec = mapContainers(revision.spec, (each) =>
    each.name === container
      ? { ...each, volumeMounts: each.volumeMounts?.filter((mount) => mount.mountPath !== mountPath) }
      : each,
  );
  return { ...revision, spec };
}

export function withVariable(revision: Revision, container: string, variable: V1EnvVar, reason: string): Revision {
  const change = ({ env }: RevisedContainer) => ({ env: put(env, variable, 'name') });
  return withContainer(revision, container, change, [container, 'env', variable.name], reason);
}

export function withSettings(revision: Revision, change: WorkloadSettings, text: string): Revision {
  const reasons = Object.keys(change).map((field) => ({ place: ['spec', field], text }));
  return { ...revision, settings: { ...revision.settings, ...change }, reasons: [...revision.reasons, ...reasons] };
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

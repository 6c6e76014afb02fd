// oxlint-disable typescript/no-misused-spread -- client-node declares classes, but these values are plain JSON.
/** The PodPreset admission plugin, which Kubernetes had up to 1.19. */
import type {
  V1Container,
  V1EnvFromSource,
  V1EnvVar,
  V1LabelSelector,
  V1ObjectMeta,
  V1PodSpec,
  V1Volume,
  V1VolumeMount,
} from '@kubernetes/client-node';
import { merge, mergeEnvFrom, MOUNTS, VARIABLES, VOLUMES, type PresetConflict, type Sourced } from './merge.ts';
import { matchesSelector } from '../selector.ts';
import { atLeast, type Version } from '../../shared/version.ts';

export type { PresetConflict };

export interface PodPreset {
  readonly metadata?: V1ObjectMeta;
  readonly spec?: {
    readonly selector?: V1LabelSelector;
    readonly env?: readonly V1EnvVar[];
    readonly envFrom?: readonly V1EnvFromSource[];
    readonly volumes?: readonly V1Volume[];
    readonly volumeMounts?: readonly V1VolumeMount[];
  };
}

export interface LostMount {
  readonly preset: string;
  readonly container: string;
  readonly volume: string;
  readonly mountPath: string;
}

export interface PresetOutcome {
  /** After admission. */
  readonly spec: V1PodSpec;
  readonly matched: string[];
  readonly applied: string[];
  readonly conflicts: PresetConflict[];
  /** The mounts of matching presets that a container did not get. */
  readonly lost: LostMount[];
}

interface Pod {
  readonly metadata?: V1ObjectMeta;
  readonly spec: V1PodSpec;
}

const ANNOTATION_PREFIX = 'podpreset.admission.kubernetes.io/';
const EXCLUDE_ANNOTATION = `${ANNOTATION_PREFIX}exclude`;
const MIRROR_ANNOTATION = 'kubernetes.io/config.mirror';

/** The API server takes presets in no set order; here it is by name. Only before 1.8 does the outcome depend on it. */
export function applyPresets(pod: Pod, presets: readonly PodPreset[], version: Version): PresetOutcome {
  const matching = presets
    .filter((preset) => selects(preset, pod.metadata ?? {}, version))
    .sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  const matched = matching.map(nameOf);
  if (matching.length === 0) return { spec: pod.spec, matched, applied: [], conflicts: [], lost: [] };

  const allOrNothing = atLeast(version, '1.8');
  const draft = new Draft(pod.spec, version);
  const applied: string[] = [];
  for (const batch of allOrNothing ? [matching] : matching.map((preset) => [preset])) {
    if (!draft.apply(batch)) break;
    applied.push(...batch.map(nameOf));
  }
  // A conflict between presets shows in every container.
  const conflicts = [...new Map(draft.conflicts.map((conflict) => [JSON.stringify(conflict), conflict])).values()];
  const spec = allOrNothing && conflicts.length > 0 ? pod.spec : draft.toSpec();
  return { spec, matched, applied, conflicts, lost: lostMounts(spec, matching, version) };
}

/** The presets that a pod's annotations say were applied to it. */
export function appliedPresetNames(annotations: Readonly<Record<string, string>> | undefined): string[] {
  return Object.keys(annotations ?? {})
    .filter((key) => key.startsWith(ANNOTATION_PREFIX) && key !== EXCLUDE_ANNOTATION)
    .map((key) => key.slice(ANNOTATION_PREFIX.length).replace(/^podpreset-/, ''))
    .sort();
}

function nameOf(preset: PodPreset): string {
  return preset.metadata?.name ?? '';
}

function selects({ metadata = {}, spec }: PodPreset, pod: V1ObjectMeta, version: Version): boolean {
  const { annotations = {} } = pod;
  const optedOut = annotations[EXCLUDE_ANNOTATION] === 'true' || MIRROR_ANNOTATION in annotations;
  if (optedOut && atLeast(version, '1.7')) return false;
  if (metadata.namespace && pod.namespace && metadata.namespace !== pod.namespace) return false;
  if (timeOf(metadata) > timeOf(pod)) return false;
  return matchesSelector(spec?.selector ?? {}, pod.labels);
}

/** NaN, which is neither earlier nor later than anything, for an object that was never created. */
function timeOf({ creationTimestamp }: V1ObjectMeta): number {
  return creationTimestamp ? new Date(creationTimestamp).getTime() : NaN;
}

function containersReached(spec: V1PodSpec, version: Version): V1Container[] {
  return [...(spec.containers ?? []), ...(atLeast(version, '1.14') ? (spec.initContainers ?? []) : [])];
}

function lostMounts(spec: V1PodSpec, presets: readonly PodPreset[], version: Version): LostMount[] {
  return presets.flatMap((preset) =>
    containersReached(spec, version).flatMap(({ name, volumeMounts = [] }) =>
      (preset.spec?.volumeMounts ?? [])
        .filter((mount) => !volumeMounts.some((present) => MOUNTS.identity(present) === MOUNTS.identity(mount)))
        .map((mount) => ({ preset: nameOf(preset), container: name, volume: mount.name, mountPath: mount.mountPath })),
    ),
  );
}

interface ContainerDraft {
  env: Sourced<V1EnvVar>[];
  envFrom: V1EnvFromSource[];
  mounts: Sourced<V1VolumeMount>[];
}

/** A pod spec while presets are merged into it. */
class Draft {
  readonly conflicts: PresetConflict[] = [];
  readonly #spec: V1PodSpec;
  readonly #version: Version;
  readonly #allOrNothing: boolean;
  readonly #containers: Map<V1Container, ContainerDraft>;
  #volumes: Sourced<V1Volume>[];

  constructor(spec: V1PodSpec, version: Version) {
    const own = <T>(items: readonly T[] = []): Sourced<T>[] => items.map((item) => ({ item }));
    this.#spec = spec;
    this.#version = version;
    this.#allOrNothing = atLeast(version, '1.8');
    this.#volumes = own(spec.volumes);
    this.#containers = new Map(
      containersReached(spec, version).map((container) => [
        container,
        { env: own(container.env), envFrom: container.envFrom ?? [], mounts: own(container.volumeMounts) },
      ]),
    );
  }

  /** Says whether there was no conflict. The old plugin stops at the first, and keeps what it did until then. */
  apply(presets: readonly PodPreset[]): boolean {
    const from = <T>(
      list: (spec: NonNullable<PodPreset['spec']>) => readonly T[] | undefined,
    ): Required<Sourced<T>>[] =>
      presets.flatMap((preset) => (list(preset.spec ?? {}) ?? []).map((item) => ({ item, preset: nameOf(preset) })));
    const amongThemselves = this.#allOrNothing;
    const stopped = (): boolean => !this.#allOrNothing && this.conflicts.length > 0;
    const step = <T>(
      present: Sourced<T>[],
      result: { merged: Sourced<T>[]; conflicts: PresetConflict[] },
    ): Sourced<T>[] => {
      if (!stopped()) this.conflicts.push(...result.conflicts);
      return stopped() ? present : result.merged;
    };

    const [env, mounts] = [from((spec) => spec.env), from((spec) => spec.volumeMounts)];
    for (const [{ name: container }, draft] of this.#containers) {
      draft.env = step(draft.env, merge(VARIABLES, draft.env, env, { container, amongThemselves }));
    }
    for (const draft of stopped() ? [] : this.#containers.values()) {
      draft.envFrom = mergeEnvFrom(
        draft.envFrom,
        presets.flatMap(({ spec }) => spec?.envFrom ?? []),
        this.#version,
      );
    }
    for (const [{ name: container }, draft] of this.#containers) {
      draft.mounts = step(draft.mounts, merge(MOUNTS, draft.mounts, mounts, { container, amongThemselves }));
    }
    const volumes = from((spec) => spec.volumes);
    this.#volumes = step(this.#volumes, merge(VOLUMES, this.#volumes, volumes, { amongThemselves }));
    return this.conflicts.length === 0;
  }

  toSpec(): V1PodSpec {
    const items = <T>(list: readonly Sourced<T>[]): T[] => list.map(({ item }) => item);
    const finish = (container: V1Container): V1Container => {
      const { env = [], envFrom = container.envFrom ?? [], mounts = [] } = this.#containers.get(container) ?? {};
      return {
        ...container,
        ...(env.length > 0 && { env: items(env) }),
        ...((envFrom.length > 0 || container.envFrom) && { envFrom }),
        ...(mounts.length > 0 && { volumeMounts: items(mounts) }),
      };
    };
    const { containers, initContainers } = this.#spec;
    return {
      ...this.#spec,
      ...(containers && { containers: containers.map(finish) }),
      ...(initContainers && { initContainers: initContainers.map(finish) }),
      ...(this.#volumes.length > 0 && { volumes: items(this.#volumes) }),
    };
  }
}

import type { V1ObjectMeta, V1PodSpec } from '@kubernetes/client-node';
import { uniqueBy } from '../../shared/collections.ts';
import { known, type Fact } from '../../shared/fact.ts';
import { lastWritten, secondsOf } from '../metadata.ts';
import { appliedPresetNames, applyPresets, type PodPreset } from './apply.ts';
import { containersOf } from '../spec.ts';
import { atLeast, type Version } from '../../shared/version.ts';

type Outcome = ReturnType<typeof applyPresets>;

export interface PresetEffect {
  readonly injected: Outcome['lost'];
  readonly lost: Outcome['lost'];
  readonly conflicts: Outcome['conflicts'];
  /** Before 1.8, a conflict left in place what had been injected so far. */
  readonly partial: boolean;
}

export interface Presets {
  readonly inNamespace: ReadonlyMap<string, readonly PodPreset[]>;
  readonly version: Version;
}

/** The presets as they will be once those in the files are applied to the cluster. */
export function overlayPresets(inCluster: Fact<Presets>, inFiles: Fact<Presets>): Fact<Presets> {
  if (inCluster.state !== 'known' || inFiles.state !== 'known') return inFiles.state === 'known' ? inFiles : inCluster;
  const inNamespace = new Map(inCluster.value.inNamespace);
  for (const [namespace, given] of inFiles.value.inNamespace) {
    const all = [...given, ...(inNamespace.get(namespace) ?? [])];
    inNamespace.set(
      namespace,
      uniqueBy(all, ({ metadata }) => metadata?.name),
    );
  }
  return known({ version: inCluster.value.version, inNamespace });
}

interface PodLike {
  readonly metadata?: V1ObjectMeta;
  readonly spec: V1PodSpec;
}

/** What presets would make of a pod that has not been admitted. */
export function predictPresets(
  pod: PodLike,
  presets: readonly PodPreset[],
  version: Version,
): { spec: V1PodSpec; effect?: PresetEffect } {
  const { spec, matched, conflicts, lost } = applyPresets(pod, presets, version);
  if (matched.length === 0) return { spec: pod.spec };
  const injected = mountsOf(presets, matched, spec).filter((mount) => mount.present);
  return { spec, effect: { injected, lost, conflicts, partial: !atLeast(version, '1.8') } };
}

/** What presets made of a pod when it was admitted. */
export function recallPresets(pod: PodLike, presets: readonly PodPreset[], version: Version): PresetEffect | undefined {
  // Times are whole seconds, so a preset of the same second may be the newer.
  const createdAt = secondsOf(pod.metadata?.creationTimestamp) ?? Infinity;
  const older = presets.filter((preset) => (lastWritten(preset.metadata, ['spec']) ?? 0) < createdAt);
  const applied = appliedPresetNames(pod.metadata?.annotations ?? {});
  const { matched, conflicts, lost } = applyPresets(pod, older, version);
  if (matched.length + applied.length === 0) return undefined;

  const injected = mountsOf(presets, applied, pod.spec).filter((mount) => mount.present);
  if (!atLeast(version, '1.8')) {
    const missing = mountsOf(older, matched, { containers: pod.spec.containers }).filter((mount) => !mount.present);
    return { injected, conflicts, lost: missing, partial: true };
  }
  const dropped = applied.length === 0 && conflicts.length > 0;
  return { injected, conflicts: dropped ? conflicts : [], lost: dropped ? lost : [], partial: false };
}

function mountsOf(presets: readonly PodPreset[], names: readonly string[], spec: V1PodSpec) {
  return presets
    .filter((preset) => names.includes(preset.metadata?.name ?? ''))
    .flatMap((preset) =>
      (preset.spec?.volumeMounts ?? []).flatMap(({ name, mountPath }) =>
        containersOf(spec).map(({ container }) => ({
          preset: preset.metadata?.name ?? '',
          container: container.name,
          volume: name,
          mountPath,
          present: container.volumeMounts?.some((mount) => mount.name === name && mount.mountPath === mountPath),
        })),
      ),
    );
}

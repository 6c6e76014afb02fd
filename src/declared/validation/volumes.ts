import type { V1Volume } from '@kubernetes/client-node';
import { isDnsLabel } from '../names.ts';
import { FILE_SOURCES } from './file-sources.ts';
import type { Scope } from './scope.ts';
import { STORAGE_SOURCES, type SourceChecks } from './storage-sources.ts';

type SourceKey = keyof SourceChecks;

const SOURCES: SourceChecks = { ...FILE_SOURCES, ...STORAGE_SOURCES };
/** An older API server drops these, as it does any field that it does not know. */
const INTRODUCED: Readonly<Partial<Record<SourceKey, string>>> = { csi: '1.14', ephemeral: '1.19', image: '1.31' };

export function hasUnknownSource(volume: V1Volume): boolean {
  return Object.keys(volume).some((key) => key !== 'name' && !Object.hasOwn(SOURCES, key));
}

export function checkVolumes(pod: Scope, volumes: readonly V1Volume[]): void {
  const names = new Set<string>();
  for (const [index, volume] of volumes.entries()) {
    const { name } = volume;
    const scope = pod.at('volumes', index).about({ volume: name });
    scope.require(volume, 'name');
    if (name && !isDnsLabel(name)) {
      scope
        .at('name')
        .refuse(
          `"${name}" cannot be the name of a volume`,
          'use at most 63 lower-case letters, digits and "-", with a letter or digit at each end',
        );
    }
    if (name && names.has(name)) {
      scope.at('name').refuse(`the pod has two volumes named "${name}"`, 'remove or rename one of them');
    }
    names.add(name);

    const keys = Object.keys(volume).filter(
      (key): key is SourceKey => Object.hasOwn(SOURCES, key) && scope.since(INTRODUCED[key as SourceKey] ?? '1.0'),
    );
    scope.atMostOne(volume, ...keys);
    for (const key of keys) checkSource(scope.at(key), key, volume);
  }
}

function checkSource<K extends SourceKey>(scope: Scope, key: K, volume: V1Volume): void {
  const source = volume[key];
  if (source) SOURCES[key]?.(scope, source, volume);
}

/** The keys of a volume's source, in a pod or in a PersistentVolume. */
export const VOLUME_TYPES: readonly string[] = [...Object.keys(SOURCES), 'local'];

import { containersOf } from '../../declared/spec.ts';
import type { Shape } from '../../declared/subject.ts';
import { configMapNames } from '../../facts/api/keyed-sources.ts';
import { NO_KEY } from '../../facts/kind.ts';
import { LIST_FROM } from '../../facts/object.ts';
import type { FactSource } from '../../facts/store.ts';

/**
 * Hears of the pods of a whole cluster as they arrive. Once they show that the names of its ConfigMaps will be listed,
 * it starts that list, which is slow where they are large. The source keeps it for the rules.
 */
export function readNamesAhead(source: FactSource): (shape: Shape) => void {
  const wanted = new Set<string>();
  const areEnough = (): boolean => wanted.size >= LIST_FROM.wholeCluster;
  return (shape) => {
    if (areEnough()) return;
    for (const name of wholeConfigMapsOf(shape)) wanted.add(`${shape.namespace}/${name}`);
    // Whoever needs the list meets its failure.
    if (areEnough()) source.fetch(configMapNames.all, [NO_KEY]).catch(() => undefined);
  };
}

/** Of the others the keys matter, so they are read themselves. */
function wholeConfigMapsOf({ spec }: Shape): string[] {
  const mounts = containersOf(spec).flatMap(({ container }) => container.volumeMounts ?? []);
  return (spec.volumes ?? []).flatMap(({ name, configMap }) => {
    const hasSubPath = mounts.some((mount) => mount.name === name && (mount.subPath || mount.subPathExpr));
    return configMap?.name && !configMap.items && !hasSubPath ? [configMap.name] : [];
  });
}

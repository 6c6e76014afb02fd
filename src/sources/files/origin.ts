import type { V1PodSpec } from '@kubernetes/client-node';
import { FROM_OBJECT } from '../../declared/field.ts';
import type { Origin } from '../../declared/subject.ts';
import type { Manifest, PodTemplate } from './read/manifest.ts';

export function originOf(manifest: Manifest, template: PodTemplate): Origin {
  const specPath = [...template.path, 'spec'];
  const { initContainers = [], containers = [] } = template.spec as Partial<V1PodSpec>;
  const mounts = [...initContainers, ...containers].flatMap(({ volumeMounts = [] }) => volumeMounts);
  const withPaths = (names: readonly string[]): string[] => [
    ...names,
    ...mounts.filter(({ name }) => names.includes(name)).map(({ mountPath }) => mountPath),
  ];
  return {
    file: manifest.file,
    alone: manifest.isAlone(),
    address: manifest.address,
    slips: manifest.slips,
    unsettled: manifest.unsettled.map(({ mounts: open, cause }) => ({
      mounts: open === 'all' ? open : withPaths(open),
      cause,
    })),
    locate: (field) => manifest.locate(field[0] === FROM_OBJECT ? field.slice(1) : [...specPath, ...field]),
    sourceLine: (location) => manifest.sourceLine(location),
  };
}

/** Where a patch or a variable has a say in the security context, its user is not known. */
export function settledSpec({ unsettled }: Manifest, { spec }: PodTemplate): V1PodSpec {
  if (!unsettled.some(({ identity }) => identity)) return spec;
  const open = structuredClone(spec);
  for (const { securityContext } of [open, ...(open.initContainers ?? []), ...(open.containers ?? [])]) {
    delete securityContext?.runAsUser;
    delete securityContext?.runAsNonRoot;
  }
  return open;
}

import { containersOf, volumeTypeOf } from '../declared/spec.ts';
import type { Mount } from '../model/pod/pod.ts';
import { writtenSpecOf } from '../model/pod/workload.ts';
import { mountIn, OUTDATED, volumeIn, type Outcome, type Revision } from '../remedies/revision.ts';
import { targetOf, type Target } from '../remedies/target.ts';
import type { Diagnosis } from '../rules/rule.ts';
import { memoize } from '../shared/collections.ts';
import { valueOf } from '../shared/fact.ts';

/** Applies a finding's remedy to the revision that `revisionOf` gives for its target. */
export function mend(diagnosis: Diagnosis, revisionOf: (target: Target) => Revision): Outcome {
  const { remedy, pod, mount, noPatch, onNode } = diagnosis;
  if (!remedy) return noPatch ?? (onNode ? 'the fault is on the node' : 'no change to the spec is sure to mend it');
  const target = targetOf(pod);
  if (typeof target === 'string') return target;
  const container = pod.containers.find(({ name }) => name === diagnosis.container);
  if (container?.type === 'ephemeral') return 'an ephemeral container is in no template, and cannot be changed';
  const mismatch = ambiguityIn(target) ?? (mount && mismatchOf(mount, target));
  if (mismatch) return mismatch;

  return remedy.apply(revisionOf(target), { pod, container, mount, volume: diagnosis.volume, target });
}

/** A strategic merge finds an item by its name or its path, so each must be there and be unique. */
const ambiguityIn = memoize(({ spec }: Target): string | undefined => {
  const containers = containersOf(spec).map(({ container }) => container);
  const keyLists = [
    (spec.volumes ?? []).map(({ name }) => name),
    containers.map(({ name }) => name),
    ...containers.map(({ volumeMounts = [] }) => volumeMounts.map(({ mountPath }) => mountPath)),
  ];
  return keyLists.some((keys) => keys.includes('') || new Set(keys).size < keys.length)
    ? 'a name or a mountPath is missing or repeated, so a patch could not tell the items apart'
    : undefined;
});

/** Why the target lacks a mount that the pod has. */
function mismatchOf({ pod, container, volume, spec }: Mount, target: Target): string | undefined {
  const isIn = (written: Target['spec']): boolean => {
    const source = volumeIn(written, volume.name);
    const sameSource = source ? volumeTypeOf(source) === volume.type : false;
    // A StatefulSet's claims are not among its template's volumes.
    const generated = valueOf(pod.workload.info)?.claimTemplates?.includes(volume.name) ?? false;
    return mountIn(written, container.name, spec.mountPath)?.name === volume.name && (sameSource || generated);
  };
  if (isIn(target.spec)) return undefined;
  const original = target.specPath.length > 1 ? valueOf(writtenSpecOf(pod.shape, pod.facts))?.spec : target.spec;
  if (!original) return `the template of ${pod.workload.label} does not have this mount`;
  return isIn(original)
    ? OUTDATED
    : `admission put this mount there, so it is not in the spec of ${pod.workload.label}`;
}

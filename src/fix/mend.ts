import { valueOf } from '../shared/fact.ts';
import type { Mount } from '../model/pod/pod.ts';
import { containersOf, volumeTypeOf } from '../declared/spec.ts';
import { writtenSpecOf } from '../model/pod/workload.ts';
import type { Remedy } from '../remedies/remedy.ts';
import type { Diagnosis } from '../rules/rule.ts';
import { memoize } from '../shared/collections.ts';
import { requestCopy } from '../remedies/copy.ts';
import { grantRead, setFsGroup } from '../remedies/access.ts';
import { setHostPathType } from '../remedies/host-path-type.ts';
import { octalModes } from '../remedies/octal-modes.ts';
import { mountReadOnly } from '../remedies/read-only.ts';
import { addScratch } from '../remedies/scratch.ts';
import { setSubPath } from '../remedies/sub-path.ts';
import { containerIn, mountIn, OUTDATED, volumeIn, type Outcome, type Revision } from '../remedies/revision.ts';
import { targetOf, type Target } from '../remedies/target.ts';

/** A remedy sees the work of those before it: a copy needs the right subPath, and files that its user can read. */
export const REMEDY_ORDER: readonly Remedy['kind'][] = [
  'set-host-path-type',
  'mount-read-only',
  'octal-modes',
  'set-sub-path',
  'set-fs-group',
  'grant-read',
  'add-scratch',
  'copy-to-empty-dir',
];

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

  const revision = revisionOf(target);
  if (remedy.kind === 'octal-modes') return octalModes(revision, pod, diagnosis.volume, target);
  if (remedy.kind === 'add-scratch') {
    return container && containerIn(target.spec, container.name)
      ? addScratch(revision, container, remedy.directory, target)
      : `container "${diagnosis.container}" is not in the spec of ${pod.workload.label}`;
  }
  if (!mount) return 'the finding is about no mount';
  switch (remedy.kind) {
    case 'set-host-path-type':
      return setHostPathType(revision, mount, remedy.type, target);
    case 'mount-read-only':
      return mountReadOnly(revision, mount, target);
    case 'set-sub-path':
      return setSubPath(revision, mount, remedy.subPath, target);
    case 'set-fs-group':
      return setFsGroup(revision, mount, target);
    case 'grant-read':
      return grantRead(revision, mount, target);
    case 'copy-to-empty-dir':
      return requestCopy(revision, mount, diagnosis.severity !== 'info', target);
  }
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

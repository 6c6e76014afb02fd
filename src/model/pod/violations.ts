import { NEWEST_KUBELET } from '../../declared/gates.ts';
import { isBuiltInApi } from '../../declared/intake.ts';
import type { Shape } from '../../declared/subject.ts';
import { findViolations, type Violation } from '../../declared/validation/pod.ts';
import { derive } from '../../facts/store.ts';
import { valueOf } from '../../shared/fact.ts';
import { atLeast } from '../../shared/version.ts';
import type { Pod } from './pod.ts';

/** The other kinds' templates are validated as they are written, before admission sees any pod. */
const VALIDATED_AFTER_ADMISSION: ReadonlySet<string> = new Set(['Pod', 'StatefulSet']);

/** A custom resource's template may be a mere overlay, which its operator completes. */
export function mayBeOverlay({ planned, owner }: Shape): boolean {
  return planned && !isBuiltInApi(owner.apiVersion);
}

/** What the API server would refuse in a spec as it was written. A pod that exists has passed. */
export const violationsOf = derive(({ shape, kubelet }: Pod): Violation[] => {
  if (!shape.planned || !shape.written) return [];
  const [version = NEWEST_KUBELET] = valueOf(kubelet.versions) ?? [];
  // Before 1.37, a template may leave an image volume's reference to admission.
  const needsReference = shape.owner.kind === 'Pod' || atLeast(version, '1.37');
  const violations = findViolations(shape.written, version).filter(
    ({ field }) => needsReference || field.at(-2) !== 'image' || field.at(-1) !== 'reference',
  );
  if (violations.length === 0 || !VALIDATED_AFTER_ADMISSION.has(shape.owner.kind)) return violations;
  const admitted = findViolations(shape.spec, version);
  return violations.filter(({ lacking, message }) => !lacking || admitted.some((other) => other.message === message));
});

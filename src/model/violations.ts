import { memoize } from '../shared/collections.ts';
import { valueOf } from './fact.ts';
import { NEWEST_KUBELET } from './gates.ts';
import type { Pod } from './pod.ts';
import { findViolations, type Violation } from './validation.ts';

/** What the API server would refuse in a spec as it was written. A pod that exists has passed. */
export const violationsOf = memoize(({ shape, kubelet }: Pod): Violation[] => {
  const [version = NEWEST_KUBELET] = valueOf(kubelet.versions) ?? [];
  return shape.planned && shape.written ? findViolations(shape.written, version) : [];
});
